from framegate.cli import main

main()
