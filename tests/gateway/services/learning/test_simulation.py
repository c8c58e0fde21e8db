from tests.emulators import viber
from tests.gateway.services.learning import simulation


async def test_the_third_suggestion_comes_to_lead_when_it_sells(start_gateway, model):
    platform = viber.Emulator()
    await platform.start()
    try:
        gateway = await start_gateway(**platform.settings, **model.settings)
        run = await simulation.simulate(gateway, platform, model, 2, learning=True, seed=1)
    finally:
        await platform.stop()
    assert run.last_leader == run.best
    assert sum(run.sales) / len(run.sales) >= simulation.LEAST_GAIN * simulation.BUYING_OTHERWISE
