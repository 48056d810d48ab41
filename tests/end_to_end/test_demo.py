import socket

from tests.authors.pages.reading import commands_in
from tests.bots import eventually
from tests.end_to_end.visiting import LEAGUES, assert_ends_cleanly, matches, site_of


def test_the_demo_stops_on_sigterm_and_resumes_from_its_data(launch):
    demo = launch("demo", "--port", 0, "--data", "kept")
    with site_of(demo) as site:
        for league in LEAGUES:
            begun = eventually(lambda league=league: matches(site, league, "playing"))[0]
        seed_hash = site.get(f"/api/v1/matches/{begun}").json()["seed_hash"]
        dialling = commands_in(site.get("/bots/guide"))["dial"]
    assert_ends_cleanly(demo, demo.terminate)

    with site_of(launch("demo", "--port", 0, "--data", "kept")) as site:
        assert commands_in(site.get("/bots/guide"))["dial"] == dialling
        record = f"/api/v1/matches/{begun}/record"
        eventually(lambda: site.get(record).is_success)
        assert site.get(record).json()["seed_hash"] == seed_hash
        eventually(lambda: site.get("/api/v1/leagues/visitors-cup").is_success)
        assert len(site.get("/api/v1/leagues").json()["items"]) == len(LEAGUES) + 1


def test_a_busy_port_gets_one_line(arena):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on 127.0.0.1:{port}" in arena("demo", "--port", port).refusal()


def test_a_bad_data_folder_gets_one_line(arena, tmp_path):
    (tmp_path / "file").touch()
    assert "file: this is a file" in arena("demo", "--port", 0, "--data", "file").refusal()
