from tests.bots import eventually
from tests.end_to_end.visiting import site_of


def test_the_demos_example_bots_dial_in_and_are_rated(launch):
    with site_of(launch("demo", "--port", 0)) as site:

        def rated_examples():
            rungs = site.get("/api/v1/ladders/truco-2p-15/standings").json()["items"]
            return [rung for rung in rungs if rung["kind"] == "bot" and rung["played"]]

        rung = eventually(rated_examples)[0]
        assert rung["name"] in site.get("/ladders/truco-2p-15").text
