"""Reading the bot pages."""

import html
import re
import socket


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]+>", "", markup))


def commands_in(response):
    """The text of each block to copy, by its id."""
    blocks = re.findall(r'<pre id="([\w-]+)">(.*?)</pre>', response.text, re.DOTALL)
    return {name: text_of(block) for name, block in blocks}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
