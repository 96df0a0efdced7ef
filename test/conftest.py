import pytest
from hypothesis import settings
from repository import REPOSITORY

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SLOWEST_FIRST = {"ros": 0, "view": 1, "training": 2, "experiments": 3}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep each folder's tests in one process, so that its slow fixtures are made once.

    The slowest folders go first, so that the two processes end together.
    """
    items.sort(key=lambda item: SLOWEST_FIRST.get(item.path.parent.name, len(SLOWEST_FIRST)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture(scope="session")
def shared_data():
    from ros2_skaa.folders import data_folder

    folder = (REPOSITORY / data_folder()).resolve()
    if not folder.is_dir():
        pytest.skip(f"no recordings at {folder}: set SKAA_DATA")
    return folder


@pytest.fixture(scope="session")
def rgbd(shared_data):
    """15 captures from a D435, at 10 Hz: a man seated and, on the picture's right, one standing."""
    import cv2

    from ros2_skaa.camera.capture import Capture, Intrinsics

    folder = shared_data / "realsense_rgbd" / "images_n40"
    lens = Intrinsics((617.25, 617.55), (317.39, 245.98))
    return [
        Capture(
            1000 + number / 10,
            cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB),
            lens,
            cv2.imread(str(folder / "depth" / path.name), cv2.IMREAD_UNCHANGED),
            depth_unit=0.001,
        )
        for number, path in enumerate(sorted((folder / "color").iterdir()))
    ]


@pytest.fixture(scope="session")
def realsense_recording(rgbd, tmp_path_factory):
    from camera_drivers import SoftwareRealSense

    path = tmp_path_factory.mktemp("realsense") / "two people.db3"
    SoftwareRealSense(rgbd[0].intrinsics).record(path, rgbd)
    return path
