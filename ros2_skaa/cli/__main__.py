from ros2_skaa.cli.main import main

main()
