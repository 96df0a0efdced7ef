# Every parameter at its default. docs/nodes.md describes them.
/**/anticipation:
  ros__parameters:
    model: ""
    actions: ""
    device: auto
    sampling: ""
    threshold: 0.0
    stale_timeout: 0.5
    reliable_input: false
    queue_size: 30

/**/player:
  ros__parameters:
    input: ""
    topic: ""
    speed: 1.0
    loop: false
    subscribers: 1
