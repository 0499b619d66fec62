"""What `--plot` draws. Only this package imports matplotlib, and only when a picture is asked for."""
