import pytest

from tests.support.tiny import make_tokenizer
from tooluse1.backends.turn_end import turn_end

EACH = "{% for m in messages %}"
IS_MODEL = "{% if m.role == 'assistant' %}"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (EACH + "<open>{{ m.content }}<close>\n{% endfor %}", "<close>"),
        (EACH + "<open>{{ m.content }}\n<close>{% endfor %}{{ eos_token }}", "<close>"),
        (EACH + "<open>{{ m.content }}<close>{% endfor %}<open>assistant", "<close>"),
        (EACH + "<open>{{ m.content }}" + IS_MODEL + "<inner>{% endif %}<close>{% endfor %}", "<close>"),
        (EACH + IS_MODEL + "<open>{% else %}<other>{% endif %}{{ m.content }}{% endfor %}", "<other>"),
        (EACH + "{{ m.content }}{{ '<close>' if loop.last else '<inner>' }}{% endfor %}", "<close>"),
        (EACH + "{% if m.thinking %}{{ m.thinking }}<close>{% endif %}{{ m.content }}<close>{% endfor %}", None),
        (EACH + "### {{ m.content }}\n{% endfor %}", None),
        ("{{ raise_exception('no') }}", None),
    ],
)
def test_the_template_shows_what_ends_a_turn(template, expected):
    tokenizer = make_tokenizer(template)
    tokenizer.add_tokens(["<open>", "<close>", "<inner>", "\n"])
    found = turn_end(tokenizer, [tokenizer.eos_token_id])
    assert (found and tokenizer.decode(found)) == expected
