import shutil
import subprocess

import polib
import pytest

from latentmt.errors import LatentMTError

HEADER = r"""msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

"""
TEMPLATE_HEADER = r"""#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: PACKAGE VERSION\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

"""
ENTRIES = r"""#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

#, c-format
msgid "\n%s has %d \"new\" messages\n\nRead\tthem\n"
msgstr ""

#, python-brace-format
msgctxt "greeting"
msgid "Hello {name}, café"
msgstr ""
"""


def entry(source, flags="no-wrap"):
    return f'{HEADER}#, {flags}\nmsgid "{source}"\nmsgstr ""\n'


def assert_msgfmt_accepts(catalogue):
    if not shutil.which("msgfmt"):
        pytest.skip("msgfmt is not installed")
    # Without --use-fuzzy, msgfmt does not look at the entries that were filled.
    for options in ([], ["--use-fuzzy"]):
        command = ["msgfmt", "--check", *options, "-o", "-", "-"]
        check = subprocess.run(command, input=catalogue.encode(), capture_output=True)
        assert check.returncode == 0, check.stderr


def test_only_empty_entries_change(translated):
    kept = r"""#no space
#: b.c:2 a.c:1
msgid "Caf\303\251"
msgstr "Kaf" "fee"

#, fuzzy
msgid "Cat"
msgid_plural "Cats"
msgstr[0] "Katze"
msgstr[1] ""

#, c-format
#~| msgid "Older"
#~ msgid "Old"
#~ msgstr ""

#. A note
"""
    empty = '#| msgid "Tea"\nmsgctxt "menu"\nmsgid ""\n"Th\\303\\251 \u2028"\n"now"\nmsgstr '
    assert translated("a.po", HEADER + kept + empty + '""\n') == (
        HEADER + kept + "#, fuzzy\n" + empty + '"THÉ \u2028NOW"\n'
    )


def test_flags_placeholders_and_layout_stay(translated):
    files, messages, greeting = polib.pofile(translated("a.pot", TEMPLATE_HEADER + ENTRIES))
    assert files.flags == ["fuzzy", "c-format"]
    assert files.msgstr_plural == {0: "ONE FILE", 1: "%d FILES"}
    assert messages.msgstr == '\n%s HAS %d "NEW" MESSAGES\n\nREAD\tTHEM\n'
    assert (greeting.msgctxt, greeting.msgstr) == ("greeting", "HELLO {name}, CAFÉ")


def test_translating_again_changes_nothing(translated):
    once = translated("a.pot", TEMPLATE_HEADER + ENTRIES)
    assert translated("a.po", once) == once


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("ja", ["%d FILES"]),
        ("pl", ["ONE FILE", "%d FILES", "%d FILES"]),
        ("ru", ["%d FILES"] * 3),
        ("fr", ["%d FILES"] * 3),
        ("sl", ["%d FILES"] * 4),
    ],
)
def test_plural_forms_are_the_target_languages(translated, language, forms):
    catalogue = polib.pofile(translated("a.pot", TEMPLATE_HEADER + ENTRIES, language=language))
    assert catalogue.metadata["Language"] == language
    assert list(catalogue[0].msgstr_plural.values()) == forms


@pytest.mark.parametrize("header", [TEMPLATE_HEADER, "", 'msgid ""\nmsgstr ""\n\n', HEADER])
@pytest.mark.parametrize("language", ["de", "ja", "ru", "pt-BR"])
def test_msgfmt_accepts_the_result(translated, header, language):
    result = translated("a.pot", header + ENTRIES, language=language)
    assert len(polib.pofile(result).fuzzy_entries()) == 3
    assert_msgfmt_accepts(result)


@pytest.mark.parametrize(
    ("source", "flags", "model_writes", "expected"),
    [
        ("%(a)s has %(b)d", "python-format", "%(b)d hat %(a)s", "%(b)d hat %(a)s"),
        ("%d percent", "c-format", "%d %", "%d %%"),
        ("ten percent", "no-c-format", "zehn %", "zehn %"),
        ("a word", "no-wrap", 'ein "Wort"\\', 'ein "Wort"\\'),
        ("it is {0}", "java-format", "c'est l'{0}", "c''est l''{0}"),
        ("it is", "java-format", "c'est", "c''est"),
        ("%s has %d", "c-format", "%d hat %s", ""),
        ("%s here", "c-format", "hier", ""),
        ("%<n>d cats", "ruby-format", "Katzen", ""),
        ("%,d cats", "java-printf-format", "Katzen", ""),
        ("bold", "no-wrap", "<b>fett</b>", ""),
    ],
)
def test_the_model_cannot_break_a_format_string(
    translated, writes, caplog, source, flags, model_writes, expected
):
    result = translated("a.po", entry(source, flags), writes(model_writes))
    assert polib.pofile(result)[0].msgstr == expected
    warned = ["a.po, line 8"] * (not expected)
    assert [message.partition(":")[0] for message in caplog.messages] == warned


@pytest.mark.parametrize(
    ("fault", "line"),
    [
        ('msgid "open\nmsgstr ""\n', 7),
        ('msgid "a"\n"b "c" d"\nmsgstr ""\n', 8),
        ('msgid "a\\q"\nmsgstr ""\n', 7),
        ('msgid "caf\\351"\nmsgstr ""\n', 7),
        ('msgid "a"\n', 7),
        ('msgid "a"\nmsgstr\n', 8),
        ('msgid "a"\nmsgstr[0] ""\n', 8),
        ('msgid "a"\nmsgstr ""\n<<<<<<< HEAD\n', 9),
        ('msgid "a"\nmsgstr ""\nmsgid "a"\nmsgstr ""\n', 9),
    ],
)
def test_a_malformed_catalogue_is_refused_by_line(translated, fault, line):
    with pytest.raises(LatentMTError, match=f"line {line}:"):
        translated("a.po", HEADER + fault)


def test_languages_are_not_mixed(translated):
    with pytest.raises(LatentMTError, match="holds de translations, but the model writes fr"):
        translated("a.po", HEADER + 'msgid "a"\nmsgstr "b"\n', language="fr")


def test_plural_forms_are_not_guessed(translated):
    with pytest.raises(LatentMTError, match=r"line 11: .*Plural-Forms"):
        translated("a.pot", TEMPLATE_HEADER + ENTRIES, language="xx")


@pytest.mark.parametrize("name", ["wtforms.pot", "wtforms.de.po"])
def test_samples_lose_nothing(translated, samples, name):
    source = (samples / name).read_text(encoding="utf-8")
    result = translated(name, source)
    for before, after in zip(polib.pofile(source), polib.pofile(result), strict=True):
        if before.translated() or before.fuzzy:
            assert str(after) == str(before)
        else:
            assert after.flags == ["fuzzy", *before.flags]
            assert (after.msgid, after.occurrences) == (before.msgid, before.occurrences)
            assert (after.msgstr or after.msgstr_plural[0]).lower() == before.msgid.lower()
    assert_msgfmt_accepts(result)
