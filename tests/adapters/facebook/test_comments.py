import asyncio
from dataclasses import replace

import pytest

from adapters.errors import Failure
from adapters.events import Unsend
from adapters.facebook import comments
from tests.adapters.meta.support import failure_of, outgoing, read
from tests.emulators.meta import Refused

POST_TEXT = "Váy hoa nhí mới về"


@pytest.fixture
def post(page):
    return page.new_post(POST_TEXT)


@pytest.fixture
async def reply(adapter, page, post):
    """To a question from someone who has never written in Messenger."""
    [comment] = read(adapter, page.comment(await page.new_customer(), "ib giá", post))
    return outgoing(comment.customer.id, thread=comment.thread, context=comment.reply_context)


def test_a_thread_is_one_post_and_only_questions_need_an_answer(adapter, page, post):
    said = [("giá", post), (".", post), (f"{page.name} vải gì vậy", page.new_post("Áo"))]
    question, dot, elsewhere = (read(adapter, page.comment("7", text, where))[0] for text, where in said)
    assert [message.needs_answer for message in (question, dot, elsewhere)] == [True, False, True]
    assert question.thread == dot.thread != elsewhere.thread
    assert adapter.rules(question.thread).single_reply and adapter.rules(question.thread).background


def test_answering_can_be_turned_off(connect, page, post):
    assert not read(connect(options={"answer_comments": False}), page.comment("7", "giá", post))[0].needs_answer


def test_the_pages_own_comments_and_likes_are_no_events(adapter, page, post):
    assert read(adapter, page.comment(page.id, "Bạn cần size nào ạ?", post)) == []
    assert read(adapter, page.comment("7", "", post, item="reaction")) == []
    assert read(adapter, page.comment("7", "giá", post, verb="hide")) == []


def test_edits_and_removals_name_the_comment(adapter, page, post):
    said = [("a", "add"), ("b", "edited"), ("c", "edited"), ("", "remove")]
    events = [read(adapter, page.comment("7", text, post, comment_id="2_3", verb=verb))[0] for text, verb in said]
    assert {events[0].external_id, *(event.target for event in events[1:])} == {"2_3"}
    assert len({event.key for event in events}) == 4 and isinstance(events[3], Unsend)


async def test_a_question_comes_with_its_post_which_is_looked_up_once(adapter, emulator, page, post):
    for customer in ("7", "8"):
        [question] = await adapter.screen(read(adapter, page.comment(customer, "bn", post)))
        assert (question.referral.id, question.referral.text) == (post, POST_TEXT)
    assert len(emulator.calls) == 1


async def test_a_post_that_meta_does_not_tell_holds_nothing_up(adapter, emulator, page, post, monkeypatch):
    emulator.refusals[post,] = Refused(2, status=500)
    assert (await adapter.screen(read(adapter, page.comment("7", "bn", post))))[0].referral.text is None
    monkeypatch.setattr(comments, "LOOKUP_SECONDS", 0.01)
    monkeypatch.setattr(emulator, "answer", lambda call: asyncio.Event().wait())
    assert (await adapter.screen(read(adapter, page.comment("7", "bn", page.new_post("Áo")))))[0].needs_answer


async def test_a_private_reply_goes_once_and_its_echo_is_ours(adapter, page, reply):
    await adapter.send(reply)
    assert read(adapter, page.last_echo)[0].author == "ours"
    assert await adapter.send(replace(reply, maybe_sent=True)) is None
    assert "one private reply" in (await failure_of(adapter.send(reply))).explain("en")
    assert await page.received(reply.chat.customer_id) == [reply.text]


async def test_staff_reach_a_commenter_again_only_after_they_answer(adapter, page, reply):
    await adapter.send(reply)
    again = replace(reply, text="Em gửi ảnh nhé", by_staff=True)
    assert "one private reply" in (await failure_of(adapter.send(again))).explain("en")
    page.record(reply.chat.customer_id, "Cho xem ảnh")
    await adapter.send(again)
    assert await page.received(reply.chat.customer_id) == [reply.text, again.text]


async def test_phone_numbers_are_hidden_only_by_choice_also_after_an_edit(adapter, connect, page, post):
    hiding = connect(options={"hide_phone_comments": True})
    assert read(adapter, page.comment("7", "0912.345.678", post))[0].follow_up is None
    assert read(hiding, page.comment("7", "350.000 hả", post, comment_id="2_3"))[0].follow_up is None
    _, notice = read(hiding, page.comment("7", "091 234 5678", post, comment_id="2_3", verb="edited"))
    await hiding.follow_up(notice.follow_up)
    assert [name for name, comment in page.comments.items() if comment["hidden"]] == ["2_3"]


async def test_failing_to_hide_warns_of_a_permission_and_forgives_a_deleted_comment(adapter, emulator):
    await adapter.follow_up({"hide": "2_3"})
    assert adapter.host.events == []
    emulator.refusals["2_3",] = Refused(200)
    await adapter.follow_up({"hide": "2_3"})
    assert "pages_manage_engagement" in adapter.host.events[0].error.explain("vi")
    emulator.refusals["2_3",] = Refused(2)
    assert (await failure_of(adapter.follow_up({"hide": "2_3"}))).failure is Failure.RETRY
