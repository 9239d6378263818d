"""The text layer around a model that has no slots, and writes as its language does."""

import io
import random
import re
import string
from pathlib import Path

import pytest

from latentmt import Translator, translate_file
from latentmt.engines.protocol import Written
from latentmt.translator.pretrained import Pretrained

ALPHABET = {*string.printable, *Path(__file__).read_text(encoding="utf-8")}


class Scripted:
    """Answers from a dictionary, or by a function. It is never sure."""

    alphabet = target_alphabet = ALPHABET
    batch_characters = 4000

    def __init__(self, script):
        self._answer = script if callable(script) else script.__getitem__

    def search(self, sentences, beam):
        return [[Written(self._answer(sentence), -1.0)] for sentence in sentences]


def translator(pair, script):
    return Translator(Pretrained(Scripted(script), "scripted", tuple(pair.split()), None))


def translated(pair, name, content, script):
    output = io.BytesIO()
    translate_file(translator(pair, script), io.BytesIO(content.encode()), output, format=name)
    return output.getvalue().decode()


@pytest.mark.parametrize(
    ("pair", "source", "reference"),
    [
        (
            "en fr",
            "It costs $2.5 billion, or 15% more.",
            "Cela coûte 2,5 milliards de dollars, soit 15 % de plus.",
        ),
        ("en fr", "We meet at 7:30 pm on the 3rd day.", "Nous nous voyons à 19h30 le 3e jour."),
        ("en fr", "I have 1 cat and 2 dogs.", "J'ai un chat et deux chiens."),
        ("en fr", "He said “yes.”", "Il a dit «\xa0oui\xa0»."),
        ("en es", "Did Dr. Baker pay 2 billion?", "¿Pagó el Dr. Baker 2000 millones?"),
        ("en ru", "John works for Gazprom.", "Джон работает в «Газпроме»."),
        ("en ru", "They love each other in the 1930s.", "Они любят друг друга в 30-х годах."),
        ("en ru", "We open in Nov and on the 25th.", "Мы открываемся в ноябре и 25-го."),
        ("en ar", "I have 2 books and 15 pens.", "لدي كتابان و15 قلمًا."),
        ("en zh", "It costs $2.5 billion.", "它花费25亿美元。"),
        ("en zh", "Mary paid $5 in May (late).", "玛丽在5月支付了5美元（迟了）。"),
        ("en ja", "About 120 million people read Dune.", "約1億2000万人が『デューン』を読んだ。"),
        ("en hi", "The official record says “no”.", "आधिकारिक रिकॉर्ड “नहीं” कहता है।"),
        ("fr en", "M. Adams a dit « oui » à 19h30.", "Mr Adams said “yes” at 7:30 pm."),
        ("fr en", "Aucun(e)", "None"),
        ("es en", "¿Vive el Sr. Ruiz en EE. UU.?", "Does Mr Ruiz live in the US?"),
        (
            "de fr",
            "In der 89. Minute traf der 13-Jährige für die USA.",
            "À la 89e minute, le jeune de 13 ans a marqué pour les États-Unis.",
        ),
        (
            "ru en",
            "Церковь Св. Мартина, т.е. храм, стоит с 1990-х.",
            "St Martin's, i.e. the church, has stood since the 1990s.",
        ),
        ("ar en", "قال:إن لديه حوالي200 كتاب.", "He said that he has about 200 books."),
        ("zh en", "约翰·史密斯6月赚了350万。", "John Smith earned 3.5 million in June of that year."),
        ("zh en", "不不不不！", "No no no no!"),
        ("ja en", "1億2,500万ポンドで売った。", "They sold it for £125m."),
        ("hi en", 'उसने "हिंदी" कहा।', 'He said "Hindi".'),
    ],
)
def test_a_good_translation_comes_through_as_it_is(pair, source, reference):
    asked = []
    result = translator(pair, lambda seen: asked.append(seen) or reference).translate_detailed(source)
    assert (result.translation, result.untranslated) == (reference, 0)
    assert len(asked) == 1 and "X2" not in asked[0]


@pytest.mark.parametrize(
    ("pair", "source", "answer", "expected"),
    [
        ("en fr", "Come at 9:10.", "Venez à 9h10.", "Venez à 9:10."),
        ("en ja", "Come at 9:10.", "９時１０分に来て。", "9:10に来て。"),
        ("en ar", "Take 1,500 steps.", "خذ ١٬٥٠٠ خطوة.", "خذ 1,500 خطوة."),
        ("en ru", "Take 1,500.5 litres.", "Возьмите 1500,5 литра.", "Возьмите 1\xa0500,5 литра."),
        ("ar en", "خذ ١٬٥٠٠ خطوة.", "Take 1500 steps.", "Take 1,500 steps."),
        ("ja en", "猫が３５匹いる。", "There are 35 cats.", "There are 35 cats."),
        ("en ar", "Take %d steps.", "خذ ٢٧ خطوة.", "خذ %d خطوة."),
        ("en zh", "Open <b>this</b> now.", "立即打开【这个】。", "立即打开<b>这个</b>。"),
        *[
            ("en ru", "Ask {name} now.", f"Спросите {code} сейчас.", "Спросите {name} сейчас.")
            for code in (
                "X2",
                "Х2",
                "x2",
                "X-2",
                "Х 2",
                "Ｘ２",
                "Икс 2",
                "إكس ٢",
                "エックス2",
                "X二",
                "Ч2",
                "X2 X2",
                "X3",
                "X2 X22",
            )
        ],
        ("en ja", "Open the page (%s) now.", "今すぐページ（X2）を開く。", "今すぐページ（%s）を開く。"),
        ("ja en", "猫だ。2匹だ。", "It is 2.", "It is 2. It is 2."),
        ("ar en", "هذا جيد جدًا. هذا جيد.", "Good.", "Good. Good."),
        ("en fr", "Name:", "Nom", "Nom\xa0:"),
        ("en zh", "Your name: ", "您的姓名。", "您的姓名： "),
        ("fr en", "Votre nom\xa0:", "Your name", "Your name:"),
        ("ja en", "名前：", "Name", "Name:"),
        ("fr en", "« Bonjour à tous »", "Hello all", "“Hello all”"),
        ("en zh-TW", "“Hello all”", "大家好", "「大家好」"),
        ("en hi", "Save file", "फ़ाइल सहेजें।", "फ़ाइल सहेजें"),
        ("zh en", "他是“议员”。", "He is a member.", "He is a member."),
        ("en zh", "“Go home.” Go home.", "回家。", "“回家。”回家。"),
        ("zh en", "“回家。”回家。", "Go home.", "“Go home.” Go home."),
        ("ar ja", "هل أنت هنا؟ هل أنت هنا؟", "いますか？", "いますか？いますか？"),
        ("fr en", "IL EST ICI.", "He is here.", "HE IS HERE."),
    ],
)
def test_spans_and_marks_are_written_for_the_target(pair, source, answer, expected):
    assert translator(pair, lambda _: answer).translate(source) == expected


@pytest.mark.parametrize(
    ("pair", "source", "script", "expected"),
    [
        (
            "en ru",
            "I have 22 files.",
            {"I have 22 files.": "У меня двадцать два файла.", "I have 122 files.": "У меня 122 файла."},
            "У меня 22 файла.",
        ),
        (
            "en zh",
            "It has %d million users.",
            {"It has 27 million users.": "它有2700万用户。", "It has X2 million users.": "它有X2百万用户。"},
            "它有%d百万用户。",
        ),
        (
            "en fr",
            "Wait %d days.",
            {"Wait 27 days.": "Attendez vingt-sept jours.", "Wait X2 days.": "Attendez X2 jours."},
            "Attendez %d jours.",
        ),
        (
            "en fr",
            "Come at 7:30 pm.",
            {"Come at 7:30 pm.": "Venez à 7h30.", "Come at 19:30.": "Venez à 19h30."},
            "Venez à 19h30.",
        ),
        ("en fr", "Pay $5 now.", {"Pay $5 now.": "Payez 5.", "Pay 27 now.": "Payez 27."}, "Payez $5."),
    ],
)
def test_a_lost_figure_is_asked_for_again(pair, source, script, expected):
    assert translator(pair, script).translate(source) == expected


def test_no_made_up_figure_reaches_the_user():
    rng = random.Random(0)
    rewritings = [
        lambda digits: digits,
        lambda digits: digits + "00万",
        lambda digits: f"{digits} {digits}",
        lambda digits: "".join(chr(0x660 + int(digit)) for digit in digits),
        lambda digits: "spelt",
        lambda digits: "",
    ]

    def answer(seen):  # a code is only ever copied, in some script
        rewritten = re.sub(r"(?<![X\d])\d+", lambda figure: rng.choice(rewritings)(figure[0]), seen)
        return rewritten.replace("X", rng.choice("XxХＸ")).replace("and", "et")

    model = translator("en fr", answer)
    for _ in range(200):
        spans = rng.choices(["%d", "{name}", "%s", "`a`", "%1$d"], k=rng.randint(1, 6))
        output = model.translate("Send " + " and ".join(spans) + " home.")
        assert sorted(re.findall(r"%\S*[ds]|{name}|`a`", output)) == sorted(spans)
        assert not re.search(r"\d|[XxХＸ万]|spelt", output.replace("%1$d", ""))


def test_a_term_is_found_in_its_inflected_form():
    for pair, term, answer in [
        ("en ru", "учётная запись", "Войдите в учётную запись."),
        ("en ar", "حساب", "ادخل بالحساب."),
    ]:
        model = translator(pair, {"Open the account.": answer})
        assert model.translate("Open the account.", glossary={"account": term}) == answer


def test_each_plural_form_agrees_with_its_count():
    source = 'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    script = {"1 file.": "один файл.", "2 files.": "2 файла.", "5 files.": "5 файлов."}
    output = translated("en ru", "po", source, lambda seen: script.get(seen, "27 файлов."))
    assert re.findall(r'msgstr\[\d\] "(.*)"', output) == ["%d файл", "%d файла", "%d файлов"]


@pytest.mark.parametrize(
    ("pair", "source", "answer", "start"),
    [
        ("en ar", "<html><p>Hello</p>", "مرحبا", '<html lang="ar" dir="rtl">'),
        ("en ar", '<html dir="ltr"><p>Hello</p>', "مرحبا", '<html lang="ar" dir="rtl">'),
        ("ar en", '<html dir="rtl"><p>مرحبا</p>', "Hello", '<html lang="en" dir="ltr">'),
    ],
)
def test_a_page_gets_its_languages_direction(pair, source, answer, start):
    assert translated(pair, "html", source, lambda _: answer).startswith(start)


def test_text_without_spaces_gains_none_in_markdown():
    output = translated(
        "en zh", "md", "Please open the **big**\nwindow now.\n", lambda _: "请现在打开[大]窗户。"
    )
    assert output == "请现在打开**大**窗户。\n"


def test_a_subtitle_breaks_where_japanese_may():
    cue = "1\n00:00:01,000 --> 00:00:02,000\n"
    for answer in ("もうちょっとしょっちゅう来て。", "彼はあの時「こんにちは」と。"):
        output = translated("en ja", "srt", cue + "He said hello\nto all of us.\n", lambda _, own=answer: own)
        upper, lower = output.removeprefix(cue).splitlines()
        assert upper + lower == answer and upper[-1] != "「" and lower[0] not in "っゃゅょ。」"
