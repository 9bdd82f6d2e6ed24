import polars as pl
import pytest

from trustprop.base.words import to_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('<p>The <a href="https://x.org/y">Crème</a> br&ucirc;l&#233;e</p>', ["crème", "brûlée"]),
        ("cre\u0300me ＡＢＣ", ["crème", "abc"]),
        ("see https://x.org/page or me@x.org &amp; x < 3 apples > 2", ["apples"]),
        (r"$\frac{qubit}{2}$ <script>alert(1)</script> md5", ["qubit", "md5"]),
        ("Это Пиво, μπύρα, بيرة, हिन्दी 맥주", ["пиво", "μπύρα", "بيرة", "हिन्दी", "맥주"]),
        ("python机器学习", ["python", "机器", "学习", "器学"]),
        (None, []),
    ],
)
def test_words(text, words):
    assert to_words(pl.Series([text], dtype=pl.String)).to_list() == [words]
