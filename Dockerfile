# The nodes and the `skaa` command, with every model inside. See docs/install.md.
ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base
SHELL ["/bin/bash", "-c"]
WORKDIR /opt/skaa

COPY package.xml src/ros2_skaa/
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv libusb-1.0-0 libudev1 \
    && rosdep update --rosdistro "$ROS_DISTRO" \
    && source "/opt/ros/$ROS_DISTRO/setup.bash" \
    && rosdep install --from-paths src --ignore-src -y \
    && rm -rf /var/lib/apt/lists/*

# The models lie outside any home folder, so that any user of the container finds them.
ENV PATH=/opt/skaa/.venv/bin:$PATH HF_HOME=/opt/skaa/cache/huggingface XDG_CACHE_HOME=/opt/skaa/cache
COPY . src/ros2_skaa
# ROS's compiled messages only work with the numpy that they were built against.
RUN python3 -m venv --system-site-packages .venv \
    && hash -r \
    && pip install --no-cache-dir --upgrade pip \
    && pip install --no-cache-dir './src/ros2_skaa[camera]' 'numpy<2' \
    && source "/opt/ros/$ROS_DISTRO/setup.bash" \
    && colcon build --paths src/ros2_skaa --cmake-args -DBUILD_TESTING=OFF \
    && PIP_NO_CACHE_DIR=1 skaa fetch \
    && chmod -R a+rX cache \
    && rm -rf build log src/ros2_skaa/build

ENTRYPOINT ["/bin/bash", "-c", "source /opt/skaa/install/setup.bash && exec \"$@\"", "--"]
CMD ["ros2", "launch", "ros2_skaa", "anticipate.launch.py"]
