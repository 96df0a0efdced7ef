"""From a stream of skeletons to predictions and events. Uses numpy only."""
