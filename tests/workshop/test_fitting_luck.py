import pytest
from click.testing import CliRunner

from arena.games import VARIANTS
from arena.games.chances import CERTAIN
from arena.games.estimating import Estimate, Weights
from arena.sdk.loading import load_bot
from arena.workshop.luck import playing
from arena.workshop.luck.__main__ import main


def variance(sample):
    return sum(x * x for x in sample) / len(sample) - (sum(sample) / len(sample)) ** 2


@pytest.mark.slow
def test_a_small_fit_from_nothing_already_explains_much_of_a_result(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.games.tute.luck.TEACHERS", {3: {("easy",): 1}})
    ran = CliRunner().invoke(main, ["tute-3p", "--out", str(tmp_path)])
    assert ran.exit_code == 0, ran.output
    variant, easy = VARIANTS["tute-3p-3"], load_bot("easy").decide
    estimate = Estimate(variant, Weights.load(tmp_path / "tute-3p.npz"))
    results, adjusted = [], []
    for seed in range(150):
        played = playing.play_match(variant, [easy] * 3, str(seed))
        luck = sum(deal[0] for deal, _ in estimate.luck([example.hand for example in played]))
        results.append(played[-1].score[0] == variant.target)
        adjusted.append(results[-1] - luck / CERTAIN)
    assert variance(results) / variance(adjusted) > 1.4


def test_bots_named_together_always_face_each_other_from_either_side(tmp_path, monkeypatch):
    met, play_match = [], playing.play_match

    def noted(variant, by_side, seed):
        met.append(tuple(by_side))
        return play_match(variant, by_side, seed)

    monkeypatch.setattr(playing, "play_match", noted)
    monkeypatch.setattr(playing, "BATCH_HANDS", 150)
    playing.batch_of(VARIANTS["truco-2p-15"], ["easy+random"], 0, tmp_path)
    assert len(set(met)) == 2 and all(one != other for one, other in met)
