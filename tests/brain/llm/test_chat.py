import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.llm.answers import content_of, object_in, schema_of, text_of
from brain.llm.chat import ChatModel, ModelRequest
from brain.llm.errors import Fault, ModelError
from brain.llm.usage import Usage
from tests.emulators.model import USAGE, Answer, Content, Failure, Trickle

GOOD = '{"reply": "Dạ"}'


def question(**more):
    messages = [{"role": "system", "content": "Answer in JSON."}, {"role": "user", "content": "Chào"}]
    schema = schema_of(reply={"type": "string"})
    return ModelRequest(messages, lambda content: text_of(object_in(content).get("reply")), schema, **more)


def sent(model, name):
    return [call.body.get(name) for call in model.calls()]


async def test_asks_for_strict_json_with_a_small_cap_and_no_temperature(model, connect):
    await ChatModel(*connect()).ask(question())
    body = model.calls()[0].body
    assert body.keys() == {"model", "messages", "store", "max_completion_tokens", "response_format"}
    assert body["response_format"]["json_schema"]["strict"] is True
    assert body["store"] is False
    assert body["max_completion_tokens"] < 1000


@pytest.mark.parametrize(
    "fault",
    [
        Failure(500),
        Failure(200, 502),
        Failure(429, "rate_limit_exceeded", headers={"retry-after-ms": "5"}),
        {"choices": []},
        {"id": "no choices"},
        {"choices": [{"error": {"code": 502}, "message": {"content": GOOD}}]},
        Content(GOOD, "error"),
        Content(None),
        Content("  "),
        Content("Plain words"),
        Content('{"reply": "half an ans'),
    ],
)
async def test_a_passing_fault_is_tried_again(model, connect, fault):
    model.will(fault, Answer("Second"))
    assert await ChatModel(*connect()).ask(question()) == "Second"


@pytest.mark.parametrize(
    ("step", "fault", "calls"),
    [
        (Failure(402, 402), Fault.OUT_OF_CREDIT, 1),
        (Failure(429, "credit_balance_exhausted"), Fault.OUT_OF_CREDIT, 1),
        (Failure(401), Fault.BAD_KEY, 1),
        (Content(None, refusal="No."), Fault.REFUSED, 1),
        (Content(GOOD, "content_filter"), Fault.REFUSED, 1),
        (Failure(429, headers={"Retry-After": "600"}), Fault.RATE_LIMITED, 2),
        (Content(""), Fault.UNUSABLE, 4),
        (Content(GOOD, "length"), Fault.CUT_SHORT, 4),
        (Failure(503), Fault.UNAVAILABLE, 6),
        (Failure(400), Fault.BAD_REQUEST, 6),
    ],
)
async def test_a_lasting_fault_ends_after_few_calls_to_both_models(model, connect, step, fault, calls):
    model.default = step
    with pytest.raises(ModelError) as caught:
        await ChatModel(*connect(llm_fallback_model="spare")).ask(question())
    assert (caught.value.fault, len(model.calls())) == (fault, calls)


async def test_the_fallback_answers_after_the_deadline(model, connect):
    model.will(Trickle(), Answer("From the spare"))
    chat = ChatModel(*connect(llm_fallback_model="spare", llm_deadline=0.7))
    assert await chat.ask(question(), "own") == "From the spare"
    assert sent(model, "model") == ["own", "spare"]


async def test_refused_parameters_are_remembered_for_that_model_alone(model, connect):
    model.refused_parameters = {"max_completion_tokens", "store", "temperature", "json_schema"}
    chat = ChatModel(*connect(llm_extra_body={"temperature": 0.2}))
    await chat.ask(question())
    model.requests.clear()
    await chat.ask(question())
    (call,) = model.calls()
    assert call.body.keys() == {"model", "messages", "max_tokens", "response_format"}
    assert call.body["response_format"] == {"type": "json_object"}
    model.refused_parameters = set()
    await chat.ask(question(), "another")
    assert model.calls()[-1].body["temperature"] == 0.2


async def test_a_server_with_no_json_mode_still_answers(model, connect):
    model.refused_parameters = {"response_format"}
    assert await ChatModel(*connect()).ask(question()) == model.default.reply
    assert sent(model, "response_format")[-1] is None


async def test_one_odd_rejection_does_not_cost_the_schema_for_good(model, connect):
    model.will(Failure(400, message="Please try again."))
    chat = ChatModel(*connect())
    await chat.ask(question())
    await chat.ask(question())
    assert [form["type"] for form in sent(model, "response_format")] == ["json_schema", "json_object", "json_schema"]


async def test_a_privacy_setting_is_never_dropped(model, connect):
    model.default = Failure(400, 400, "Provider returned error")
    with pytest.raises(ModelError):
        await ChatModel(*connect(llm_extra_body={"provider": {"zdr": True}})).ask(question())
    assert all(sent(model, "provider"))


async def test_a_model_that_thinks_its_cap_away_gets_more(model, connect):
    model.will(Content("", "length"))
    chat = ChatModel(*connect())
    await chat.ask(question())
    await chat.ask(question())
    assert sent(model, "max_completion_tokens") == [700, 4700, 4700]


@pytest.mark.parametrize(
    "refusal", [Failure(400, "context_length_exceeded"), Failure(413), Failure(400, message="Over the context length")]
)
async def test_too_long_a_prompt_is_shortened(model, connect, refusal):
    model.will(refusal)
    await ChatModel(*connect()).ask(question(shorten=lambda: [{"role": "user", "content": "Short"}]))
    assert model.calls()[1].prompt == "Short"


@pytest.mark.parametrize(
    "step",
    [
        Content(GOOD, reasoning="secret", reasoning_content="secret"),
        Content(f"```json\n{GOOD}\n```"),
        Content(f'<think>secret {{"reply": "secret"}}</think>\n{GOOD}'),
        Content(f'secret {{"reply": "secret"}}</think>{GOOD}'),
        Content('{"reply": "<think>secret</think>Dạ"}'),
        Content('{"reply": "Dạ <thinking>secret"}'),
        Content('{"reply": "D\\u0000ạ\\ud800"}'),
        Content([{"type": "thinking", "text": "secret"}, {"type": "text", "text": GOOD}]),
    ],
)
async def test_only_the_answer_is_taken(model, connect, step):
    model.will(step)
    assert await ChatModel(*connect()).ask(question()) == "Dạ"


async def test_every_attempt_is_costed_by_the_provider_or_else_by_the_price_list(model, connect):
    chat = ChatModel(*connect(llm_prices={"emulated": (1, 10), "*": (5, 0)}))
    model.will(Content(""), Answer(usage=USAGE | {"cost": 0.25}), Answer(), Answer(usage={"prompt_tokens": "many"}))
    asked = question()
    await chat.ask(asked)
    await chat.ask(asked, "unlisted")
    await chat.ask(asked)
    assert asked.usage == [
        Usage("emulated", 200, 30, 0.0005),
        Usage("emulated", 200, 30, 0.25),
        Usage("unlisted", 200, 30, 0.001),
        Usage("emulated"),
    ]


NAMES = st.sampled_from(["choices", "message", "content", "error", "code", "metadata", "finish_reason", "type", "text"])
JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(NAMES, JUNK, max_size=3))
def test_a_choice_of_any_shape_gives_text_or_a_model_error(choice):
    try:
        content = content_of({"choices": [choice]})
    except ModelError as error:
        content = str(error)
    assert content.strip()
