cmake_minimum_required(VERSION 3.20)
project(ros2_skaa)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)

# scripts/demo compiles each target as one file, to save time. These two cannot be.
set_target_properties(${PROJECT_NAME}__rosidl_generator_c
  ${PROJECT_NAME}__rosidl_typesupport_introspection_cpp PROPERTIES UNITY_BUILD OFF)

# rosidl exports numpy's include folder, which CMake refuses if a virtual environment in this
# repository holds it. Only the build needs it.
get_target_property(includes ${PROJECT_NAME}__rosidl_generator_py INTERFACE_INCLUDE_DIRECTORIES)
if(includes)
  set_target_properties(${PROJECT_NAME}__rosidl_generator_py PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${includes}>")
endif()

# rosidl has already claimed the package's name from ament_python_install_package, so the source
# is installed over its output. That order also replaces rosidl's empty __init__.py with ours.
set(python_package ${PYTHON_INSTALL_DIR}/${PROJECT_NAME})
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_package}
  PATTERN "__pycache__" EXCLUDE PATTERN "*.pyc" EXCLUDE)
install(DIRECTORY msg/ DESTINATION ${python_package}/formats/definitions)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})

# Installs the executable `name`, which runs the class `class` of ros2_skaa/ros/<name>.py.
function(add_node name class)
  configure_file(scripts/node.in nodes/${name} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
    WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/nodes/${name} DESTINATION lib/${PROJECT_NAME})
endfunction()

add_node(anticipation AnticipationNode)
add_node(camera CameraNode)
add_node(hri HriNode)
add_node(monitor MonitorNode)
add_node(player PlayerNode)
add_node(tracker TrackerNode)

# The tests that need neither torch, a browser nor the camera's libraries. scripts/test runs all.
if(BUILD_TESTING)
  set(results ${AMENT_TEST_RESULTS_DIR}/${PROJECT_NAME}/pytest.xunit.xml)
  ament_add_test(pytest
    COMMAND /usr/bin/env python3 -m pytest -p no:cacheprovider --junit-xml=${results}
      test/skeleton test/ros/test_anticipation.py test/ros/test_people.py
      test/ros/test_examples.py
    RESULT_FILE ${results} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} TIMEOUT 900)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
