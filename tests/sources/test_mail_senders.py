import pytest
from mails import ADA, message
from samples import all_text

import trustprop
from trustprop.intake.identity.erasure import marked
from trustprop.model.marks import Erased, mark

LIST = "<bikes@lists.example.org>"
NILS = "Nils Falk <nils.falk@example.se>"
MASKS = [
    "nils.falk at example.se (Nils Falk)",
    "nil@@f@lk @ending from ex@mple@@e (Nils Falk)",
    "N||@@F@|k @end|ng |rom ex@mp|e@@e (Falk, Nils)",
    "@iis@i@ik m@iii@g oii ex@mpie@se (@iis@i@ik m@iii@g oii ex@mpie@se)",
    "@ils@f@lk m@ili@g off ex@mple@se (@ils@f@lk m@ili@g off ex@mple@se)",
]


def thread(*senders, first=2):
    replies = [message(day, each, "Re: Noise") for day, each in enumerate(senders, first)]
    return "".join([message(1, ADA, "Noise"), *replies])


def names(source, **options):
    return sorted(trustprop.load(source, **options).dataset.persons["name"])


@pytest.mark.parametrize(
    ("sender", "headers"),
    [
        (f"Nils Falk via Bikes {LIST}", {"Reply_To": LIST, "Cc": f"{ADA}, {NILS}"}),
        (f"Nils Falk via Bikes {LIST}", {"Cc": f'"Falk, Nils" <nils.falk@example.se>, {ADA}'}),
        (f"Nils Falk via Bikes {LIST}", {"Reply_To": f"{ADA}, {NILS}"}),
        (f"Nils Falk через Bikes {LIST}", {"Cc": f"{ADA}, {NILS}"}),
        (f"Nils Falk kautta Bikes {LIST}", {"Reply_To": NILS}),
        (f"Bikes aracılığıyla Nils Falk {LIST}", {"Reply_To": "nils.falk@example.se"}),
        (f"\"'Nils Falk' via Bikes\" {LIST}", {"X_Original_Sender": "nils.falk@example.se"}),
        (f'"Nils Falk" (via bikes Mailing List) {LIST}', {"X_Original_From": NILS}),
        (f'"bikes Mailing List" (on behalf of Nils Falk) {LIST}', {"Reply_To": NILS}),
        (f"Nils Falk {LIST}", {"List_Post": "<mailto:bikes@lists.example.org>", "Cc": NILS}),
        (f'"Nils Falk nils.falk@example.se [bikes]" {LIST}', {}),
        ('"Nils Falk via groups.io" <nils.falk=example.se@groups.io>', {}),
        ("Nils Falk <nils.falk=40example.se@dmarc.example.org>", {}),
        ("Nils Falk <nils.falk@example.se.INVALID>", {}),
        ("Nils Falk nils.falk@example.se", {}),
        ("Nils Falk <nils.falk(a)example.se>", {}),
        ("nils.falk(a)example.se (Nils Falk)", {}),
        ("nils.falk на example.se (Nils Falk)", {}),
        (NILS, {"Reply_To": LIST, "Cc": ADA, "List_Id": "<bikes.lists.example.org>"}),
    ],
)
def test_a_message_is_credited_to_its_true_sender(write, sender, headers):
    source = write("a", thread() + message(2, sender, "Re: Noise", **headers))
    assert set(trustprop.load(source).dataset.persons.rows()) == {
        (mark("ada@example.org"), "Ada Byron"),
        (mark("nils.falk@example.se"), "Nils Falk"),
    }


@pytest.mark.parametrize("cc", [ADA, "ada@example.org"])
def test_someone_else_in_cc_is_never_the_sender(write, cc):
    relayed = message(2, f"Nils Falk via Bikes {LIST}", "Re: Noise", Reply_To=LIST, Cc=cc)
    assert names(write("a", thread() + relayed)) == ["Ada Byron", "Nils Falk"]


def test_an_anonymous_list_is_no_person(write):
    hidden = message(2, f"Bikes {LIST}", "Re: Noise", List_Id="<bikes.lists.example.org>", Cc=NILS)
    assert names(write("a", thread() + hidden)) == ["Ada Byron"]


@pytest.mark.parametrize(
    ("senders", "people"),
    [
        (MASKS, 1),
        (MASKS[1:], 1),
        ([*MASKS, f"Nils Falk via Bikes {LIST}"], 1),
        ([NILS, "Nils Falk <nil...@example.se>"], 1),
        (["Nils Falk <nil...@example.se>", "Nilla Berg <nil...@example.se>", NILS], 2),
        ([NILS, "Nils Falk <nf@example.se>"], 2),
        ([NILS, "Nils Falk <nf@example.se>", f"Nils Falk via Bikes {LIST}"], 3),
        ([MASKS[1], "n| @end|ng |rom other@org (Nils Falk)"], 2),
        (["Al Roy <aroy@example.org>", "Sue Roy <sroy@example.org>"], 2),
    ],
)
def test_who_is_one_person(write, senders, people):
    assert len(names(write("a", thread(*senders)))) == 1 + people


def test_merges_are_counted_and_the_address_finds_every_mask(write):
    source = write("a", thread(MASKS[1], MASKS[2].replace("Falk, Nils", "Nils Falk"), *MASKS[3:]))
    assert trustprop.info(source)["merged"] == {"one address written in several ways": 3}
    assert names(source, exclude="nils.falk@example.se") == ["Ada Byron"]
    by_address, by_name = (
        trustprop.rank(source, from_=each) for each in ("nils.falk@example.se", "Nils Falk")
    )
    assert by_address.equals(by_name)


@pytest.mark.parametrize(
    "first", [MASKS[1], *(pytest.param(MASKS[n], marks=pytest.mark.slow) for n in (0, 2))]
)
def test_an_excluded_person_stays_out_under_another_mask(write, tmp_path, first):
    store = tmp_path / "store"
    trustprop.build(write("a", thread(first)), store, exclude="nils.falk@example.se")
    for day, later in enumerate([*MASKS, f"Nils Falk via Bikes {LIST}"], 3):
        trustprop.update(store, write("b", thread(later, first=day)))
        assert names(store) == ["Ada Byron"]
        assert "falk" not in all_text(store).lower()


@pytest.mark.parametrize(
    ("excluded", "typed", "other"),
    [
        ("Al Roy <aroy@example.org>", "aroy@example.org", "Sue Roy <sroy@example.org>"),
        ("Al Roy <aroy@example.org>", "aroy@example.org", "Al Roy <al@example.com>"),
        ("Al Roy <roy...@example.org>", "Al Roy", "Sue Roy <roy...@example.org>"),
    ],
)
@pytest.mark.parametrize("is_there_already", [False, True])
def test_an_exclusion_spares_someone_alike(
    write, tmp_path, excluded, typed, other, is_there_already
):
    store, both = tmp_path / "store", write("b", thread(excluded, other))
    trustprop.build(
        both if is_there_already else write("a", thread(excluded)), store, exclude=typed
    )
    for _ in range(2):
        trustprop.update(store, both)
        assert (len(names(store)), trustprop.info(store)["answers"]) == (2, 1)


@pytest.mark.parametrize(
    ("sender", "hashed"),
    [
        (MASKS[1], "nil@@f@lk @ending from ex@mple@@e"),
        ("nils en example.se (Nils Falk)", "nils en example.se"),
        ("Nils Falk <nil...@example.se>", "nil...@example.se"),
        ('"Nils Falk via groups.io" <nils=example.se@groups.io>', "Nils Falk"),
    ],
)
def test_an_exclusion_under_the_id_in_a_format_1_store_holds(write, sender, hashed):
    records = trustprop.load(write("a", thread(sender))).records
    account = records.accounts.filter(name="Nils Falk").collect()["account"].item()
    assert mark(account) in marked(records, Erased(frozenset([mark(mark(hashed))]))).ids


def test_a_name_in_eight_bits_beside_an_encoded_word(write):
    mail = message(1, "zoë at example.org (=?iso-8859-1?q?Zo=EB?= Åberg)", "Noise")
    assert names(write("a", mail.encode("latin-1"))) == names(write("b", mail)) == ["Zoë Åberg"]
