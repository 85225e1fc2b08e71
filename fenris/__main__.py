from fenris.app.main import main

main()
