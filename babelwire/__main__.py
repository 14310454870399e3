from babelwire.cli.main import main

main()
