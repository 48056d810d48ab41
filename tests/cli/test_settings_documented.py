from arena.cli.serving import serve
from tests.documents import text_of


def test_every_setting_of_the_server_is_documented_and_has_its_variable():
    for option in serve.params:
        flag = option.opts[0]
        assert f"`{flag}`" in text_of("operating.md")
        assert option.envvar == "ARENA" + flag[1:].replace("-", "_").upper()
