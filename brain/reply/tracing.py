"""An OpenTelemetry trace of each turn, with the attribute names that Langfuse reads."""

import asyncio
import os
import time

from brain.types import Decision, TurnInput


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() == "true"


class Tracer:
    def __init__(self) -> None:
        from opentelemetry import trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        self._api = trace
        service = Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME", "scapbot")})
        self._provider = TracerProvider(resource=service, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("scapbot")
        self._with_text = _is_on("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")

    def record(self, turn_input: TurnInput, decision: Decision, started_ns: int) -> None:
        """One span for the turn, and one inside it for each use of a model."""
        attributes: dict[str, str | float | list[str]] = {
            "scapbot.tenant_id": str(turn_input.assistant.tenant_id),
            "scapbot.assistant_id": str(turn_input.assistant.id),
            "scapbot.action": decision.action,
            "scapbot.intent": decision.intent,
            "scapbot.sentiment": decision.sentiment,
            "scapbot.confidence": decision.confidence,
            "scapbot.sources": [str(source.chunk_id) for source in decision.sources],
        }
        if decision.handoff:
            attributes["scapbot.handoff"] = decision.handoff
        if turn_input.contact_id:
            attributes["user.id"] = attributes["session.id"] = str(turn_input.contact_id)
        if self._with_text:
            attributes["langfuse.observation.input"] = "\n".join(message.text for message in turn_input.unanswered)
            attributes["langfuse.observation.output"] = decision.reply
        ended_ns = time.time_ns()
        turn = self._tracer.start_span("turn", attributes=attributes, start_time=started_ns)
        if decision.handoff == "model_failure":
            turn.set_status(self._api.StatusCode.ERROR, decision.flag)
        for usage in decision.usage:
            spent: dict[str, str | float] = {
                "langfuse.observation.type": "generation",
                "gen_ai.request.model": usage.model,
                "gen_ai.usage.input_tokens": usage.input_tokens,
                "gen_ai.usage.output_tokens": usage.output_tokens,
                "gen_ai.usage.cost": usage.cost,
            }
            inside = self._api.set_span_in_context(turn)
            self._tracer.start_span(usage.model, inside, attributes=spent, start_time=started_ns).end(ended_ns)
        turn.end(ended_ns)

    async def close(self) -> None:
        await asyncio.to_thread(self._provider.shutdown)


def configured_tracer() -> Tracer | None:
    endpoint = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT")
    return Tracer() if endpoint and not _is_on("OTEL_SDK_DISABLED") else None
