from fenris.cli import main

main()
