from collections import Counter

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


SERVERS = {"postgres", "pgbouncer", "postgres_url", "pgbouncer_url", "cluster"}


def pytest_collection_modifyitems(items):
    """A test that needs a database server, by a fixture or by a parameter, is slow."""
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        names = {*item.fixturenames, *(each for each in parameters if isinstance(each, str))}
        if names & SERVERS:
            item.add_marker("slow")


def pytest_terminal_summary(terminalreporter):
    """One line for each reason to skip, where pytest would print one for each test."""
    skips = terminalreporter.stats.get("skipped", [])
    for reason, count in Counter(report.longrepr[2] for report in skips).most_common():
        terminalreporter.line(f"{count} tests: {reason}")
