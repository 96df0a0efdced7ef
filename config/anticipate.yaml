# Every parameter at its default. docs/nodes.md and docs/cameras.md describe them.
/**/anticipation:
  ros__parameters:
    autostart_node: true
    model: ""
    actions: ""
    device: auto
    sampling: ""
    threshold: 0.0
    robot_frame: ""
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

/**/camera:
  ros__parameters:
    fixed_frame: ""
    mount: ""
    mount_frame: base_link
    max_people: 4
    field_of_view: 65.0
    hands: true
    mirror: false
    pose_model: ""
    threads: 1
    speed: 1.0
    loop: false
    subscribers: 1
    autostart_node: true
    source: realsense
    input: ""
    color_topic: color/image_raw
    depth_topic: aligned_depth_to_color/image_raw
    info_topic: color/camera_info
    topic: ""
    camera_frame: camera_color_optical_frame

/**/tracker:
  ros__parameters:
    fixed_frame: ""
    mount: ""
    mount_frame: base_link
    source: zed
    input: ""
    hands: true
