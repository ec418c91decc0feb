from kgstore.cli import main

main(prog_name="kgstore")
