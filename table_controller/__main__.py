from table_controller.cli.main import main

main()
