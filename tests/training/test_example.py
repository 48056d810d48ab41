"""The manual's example, as far as it goes without PyTorch, which is too large to test with."""

import ast
import shlex
from doctest import DocTestParser, DocTestRunner

import numpy as np
import pytest
from gymnasium.spaces import flatdim

from arena import training
from tests.documents import blocks, commands, save_files

PAGE = "training.md"


def test_the_sessions_are_true():
    sessions = "\n".join(blocks(PAGE, "pycon"))
    failed, tried = DocTestRunner().run(DocTestParser().get_doctest(sessions, {}, PAGE, PAGE, 0))
    assert tried and not failed


@pytest.mark.slow
def test_weights_shaped_by_the_examples_environment_make_a_bot_that_plays(arena, tmp_path):
    save_files(PAGE, tmp_path)
    nodes = ast.walk(ast.parse((tmp_path / "train.py").read_text()))
    [making] = [node for node in nodes if isinstance(node, ast.Lambda)]
    seat = eval(ast.unparse(making), vars(training).copy())()
    # The order in which the library joins them, and the bot must too.
    assert list(seat.observation_space) == ["action_mask", "observation"]
    inputs, outputs = flatdim(seat.observation_space), seat.action_space.n
    shapes = [(64, inputs), 64, (64, 64), 64, (outputs, 64), outputs]
    weights = map(np.random.default_rng(1).standard_normal, shapes)
    np.savez(tmp_path / "weights.npz", *weights, edition=training.EDITION)

    [line] = commands("training.md")
    _, *arguments = shlex.split(line)
    ran = arena(*arguments, "--matches", 4, "--turn-seconds", 90, "--json")
    assert [side["faults"] for side in ran.json()["sides"]] == [[], []]
