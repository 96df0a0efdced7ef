name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # Debian has the browsers that the labelling page is tested in.
        image: ["ros:humble-ros-base", "ros:jazzy-ros-base", "debian:12"]
    container: ${{ matrix.image }}
    env:
      # Set this variable of the repository to PyTorch's CPU index, to spare several GB of CUDA.
      PIP_EXTRA_INDEX_URL: ${{ vars.PIP_EXTRA_INDEX_URL }}
    steps:
      - uses: actions/checkout@v4
      - name: Lint, types and tests
        shell: bash
        run: |
          if [[ -n $ROS_DISTRO ]]; then
            # shellcheck source=/dev/null
            source "/opt/ros/$ROS_DISTRO/setup.bash"
            apt-get update -qq
            rosdep update --rosdistro "$ROS_DISTRO"
            rosdep install --from-paths . --ignore-src -y
          fi
          .ci/run --without-data
