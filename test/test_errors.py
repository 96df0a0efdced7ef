import pytest

from ros2_skaa.errors import without_password


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://admin:hunter2@camera:554/live", "rtsp://admin:***@camera:554/live"),
        ("RTSP:/admin:hun@t/er:2@camera/live", "RTSP:/admin:***@camera/live"),
        ("http://camera/a?user=me&pwd=hunter2&b=1", "http://camera/a?user=me&pwd=***&b=1"),
        ("http://camera/a?access_token=hunter2", "http://camera/a?access_token=***"),
        ("rtsp://camera/user=me_password=hunter2", "rtsp://camera/user=me_password=***"),
        ("rtsp://camera:554/live", "rtsp://camera:554/live"),
        ("/home/me@work/a:b.mp4", "/home/me@work/a:b.mp4"),
    ],
)
def test_only_the_secret_is_hidden(url, shown):
    assert without_password(f"cannot open {url} now") == f"cannot open {shown} now"
