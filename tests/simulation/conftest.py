"""Which seeds are simulated."""


def pytest_addoption(parser):
    parser.addoption("--seeds", metavar="N|FIRST-LAST", help="the simulation's seeds, as in 1-200")


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        first, _, last = (metafunc.config.getoption("--seeds", None) or "0").partition("-")
        metafunc.parametrize("seed", range(int(first), int(last or first) + 1))
