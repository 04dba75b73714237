"""``python -m dendria`` runs the command."""

from dendria._cli import main

if __name__ == "__main__":
    main()
