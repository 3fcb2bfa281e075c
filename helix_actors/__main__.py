from helix_actors.cli import main

main()
