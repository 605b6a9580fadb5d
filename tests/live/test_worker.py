import asyncio
import signal

from betahat.live.worker import Worker

QUICK = {"text": "$HH = H$", "name": "a.md"}
LONG = {"text": "".join(f"# Problem {n}\n$(I - H)({n}I - H) = {n}I$\n" for n in range(2, 3000)), "name": "a.md"}


def test_a_newer_check_cancels_the_older():
    async def both():
        async with Worker(600) as worker:
            await worker.answer(QUICK)
            older = asyncio.ensure_future(worker.answer(LONG))
            await asyncio.sleep(0.5)
            return await worker.answer(QUICK), await older

    newer, older = asyncio.run(both())
    assert (newer["verdict"], older) == ("correct", None)


def test_a_child_that_is_stuck_is_replaced():
    async def both():
        async with Worker(600) as worker:
            await worker.answer(QUICK)
            worker.seconds = 3
            worker._child.send_signal(signal.SIGSTOP)
            slow, worker.seconds = await worker.answer(QUICK), 600
            return slow, await worker.answer(QUICK)

    slow, quick = asyncio.run(both())
    assert slow["verdict"] == "incomplete" and "took too long" in slow["error"] and quick["verdict"] == "correct"
