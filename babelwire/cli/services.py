"""The commands that run until they are stopped."""

import click


@click.command()
@click.option("--processes", type=click.IntRange(1), default=1, show_default=True, help="They share the cores.")
def worker(processes: int) -> None:
    """Encode articles from the Redis queue into Elasticsearch."""
    from wirecore.settings import Settings
    from workers.worker import run_worker

    run_worker(Settings.from_environment(), processes)


COMMANDS = (worker,)
