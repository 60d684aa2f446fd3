"""What a stream takes of the link and of the CPU, in the RTOS of tests/examples/rtos."""

from harness import KPROF, kprof_json
from rtos import EVENTS, SAMPLES, run_rtos, streamed_bytes

SECONDS = 5


def report_stream_costs(folder, row):
    print("cortex-m3 at 15.6 million instructions a second, streaming at 115,200 baud")
    for name, flags in (("samples", SAMPLES), ("events", EVENTS)):
        true = folder / "true.out"
        run_rtos(folder / name, SECONDS, *flags,
                 wrapper=[KPROF, "record", "-o", true, "--until", "kprof_stop", "--"])
        counted = kprof_json(true, folder / name / "kernel.elf")
        totals = {function: 100 * figures["total"] / counted["ticks"]
                  for function, figures in counted["named"].items()}
        log = run_rtos(folder / name, SECONDS, *flags)
        report = kprof_json("--dump", 2, log)
        if name == "events":
            row("stream: bytes for each event", streamed_bytes(log) / report["trace"]["events"], 4)
            recording = (totals["traced_interrupt"] - totals["tick_handler"]
                         + totals["kprof_thread_switch"])
        else:
            row("stream: bytes for each sample", streamed_bytes(log) / report["ticks"])
            recording = totals["kprof_sample_exception"]
        row(f"stream of {name}: % of the CPU to record", recording)
        row(f"stream of {name}: % of the CPU to send", totals["kprof_stream_binary"])
