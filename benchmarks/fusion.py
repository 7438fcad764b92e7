"""Times the search for fusion on a GPT-3 block, and beside an installed AccelForge."""

import argparse
import json
import resource
import tempfile
from dataclasses import dataclass
from pathlib import Path

from beside_accelforge import ACCELFORGE
from whole_commands import EINLOOM, ROOT, last_line, timed, timed_map

BLOCK = ROOT / "tests/cases/fusion/gpt3_tpu_v4i.yaml"

# Its example is in joules and seconds, and ours in pJ and cycles.
ACCELFORGE_BLOCK = """
import json, sys, time
import accelforge

examples = sys.argv[1]
spec = accelforge.Spec.from_yaml(
    examples + "/arches/tpu_v4i.yaml",
    examples + "/workloads/transformers/gpt/gpt3_6.7B.yaml",
    jinja_parse_data={"BATCH_SIZE": 1, "DECODE": False, "N_NEW_TOKENS": 2048},
)
spec.mapper.metrics = accelforge.Metrics.ENERGY_DELAY_PRODUCT
start = time.perf_counter()
found = spec.map_workload_to_arch(print_progress=False)
seconds = time.perf_counter() - start
edp = min(float(found[i].energy()) * float(found[i].latency()) for i in range(len(found)))
print("\\n" + json.dumps([seconds, edp * 1e12 * 1.05e9]))
"""


@dataclass(frozen=True)
class Chain:
    """Matmuls in a row, on a square weight-stationary array below one buffer."""

    rows: int
    widths: tuple[int, ...]
    buffer_kib: int
    array: int = 128
    bandwidth: int = 64

    def einsums(self, assign: str) -> list[str]:
        return [
            f"T{i + 1}[m, n{i + 1}] {assign} T{i}[m, n{i}] * W{i}[n{i}, n{i + 1}]"
            for i in range(len(self.widths) - 1)
        ]

    def sizes(self) -> dict[str, int]:
        return {"m": self.rows} | {f"n{i}": width for i, width in enumerate(self.widths)}

    def native(self) -> str:
        return f"""
workload: {json.dumps({"einsum": self.einsums("+="), "sizes": self.sizes()})}
architecture:
  levels:
    - {{memory: DRAM, energy: 64, bandwidth: {self.bandwidth}}}
    - {{memory: GLB, capacity: {self.buffer_kib} KiB, energy: 2, bandwidth: 1024,
       keep: [input, weight, output]}}
    - {{fanout: x, size: {self.array}, shares: input}}
    - {{fanout: y, size: {self.array}, shares: output}}
    - {{memory: Reg, capacity: 1 B, energy: 0.125, keep: weight, bypass: [input, output]}}
    - {{compute: MAC, energy: 0.25}}
"""

    def accelforge(self) -> str:
        def memory(name: str, bits: float, tensors: str, energy: float, bandwidth: float) -> str:
            actions = ", ".join(
                f"{{name: {action}, energy: {energy / 8}, throughput: {bandwidth * 8}}}"
                for action in ("read", "write")
            )
            return (
                f"!Memory {{name: {name}, size: {bits}, leak_power: 0, area: 0, "
                f"tensors: {tensors}, actions: [{actions}]}}"
            )

        endless = float("inf")
        einsums = [
            {
                "einsum": text,
                "renames": {"input": f"T{i}", "weight": f"W{i}", "output": f"T{i + 1}"},
            }
            for i, text in enumerate(self.einsums("="))
        ]
        return f"""
arch:
  nodes:
  - {memory("DRAM", endless, "{keep: ~Intermediates, may_keep: All}", 64, self.bandwidth)}
  - {memory("GLB", self.buffer_kib * 8192, "{keep: All}", 2, 1024)}
  - !Container
    name: PE
    spatial:
    - {{name: X, fanout: {self.array}, reuse: input}}
    - {{name: Y, fanout: {self.array}, reuse: output}}
  - {memory("Reg", 8, "{keep: weight}", 0.125, endless)}
  - !Compute
    name: MAC
    leak_power: 0
    area: 0
    actions: [{{name: compute, energy: 0.25, throughput: 1}}]
workload:
  rank_sizes: {json.dumps({name.upper(): size for name, size in self.sizes().items()})}
  bits_per_value: {{All: 8}}
  einsums: {json.dumps(einsums)}
"""


CHAINS = {
    "chain2": Chain(4096, (256, 1024, 256), 1024),
    "wide2": Chain(2048, (1024, 4096, 1024), 512),
    "tight3": Chain(4096, (256, 512, 512, 128), 256, array=64),
    "uneven3": Chain(3072, (768, 3072, 768, 192), 2048, array=64, bandwidth=16),
    "even4": Chain(8192, (512,) * 5, 1024),
    "funnel5": Chain(1024, (2048, 1024, 512, 256, 128, 64), 512, array=32, bandwidth=8),
    "narrow3": Chain(16384, (64, 256, 256, 64), 128, array=32, bandwidth=8),
    "short4": Chain(256, (1024, 4096, 1024, 4096, 1024), 2048),
    "mixed8": Chain(2048, (256, 1024) * 4 + (256,), 1024),
}


def edp_of(result: dict[str, dict[str, float]]) -> float:
    return result["total"]["energy"] * result["total"]["cycles"]


def print_row(*cells: object) -> None:
    print(*(f"{cell:>12}" for cell in cells), flush=True)


def print_beside(name: str, einloom: Path, case: Path, seconds: float, edp: float) -> None:
    ours, result = timed_map(einloom, case)
    ratios = f"{seconds / ours:.0f}x", f"{edp_of(result) / edp:.6f}"
    print_row(name, f"{seconds:.2f}", f"{ours:.4f}", *ratios, f"{result['search']['gap']:.2%}")


def compare(einloom: Path, python: Path, examples: Path | None, folder: Path) -> None:
    print_row("Case", "AccelForge", "einloom", "Speed-up", "EDP ratio", "Our gap")
    for name, chain in CHAINS.items():
        (folder / "ours.yaml").write_text(chain.native())
        (folder / "theirs.yaml").write_text(chain.accelforge())
        _, seconds, edp = last_line(timed(python, "-c", ACCELFORGE, folder / "theirs.yaml")[1])
        print_beside(name, einloom, folder / "ours.yaml", seconds[-1], edp)
    if examples:
        seconds, edp = last_line(timed(python, "-c", ACCELFORGE_BLOCK, examples.resolve())[1])
        print_beside("GPT-3", einloom, BLOCK, seconds, edp)


def time_block(einloom: Path) -> None:
    seconds, result = timed_map(einloom, "gpt3-prefill", "--arch", "tpu")
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    gain = edp_of({"total": result["search"]["unfused"]}) / edp_of(result)
    print(
        f"gpt3-prefill on tpu: {seconds:.2f} s, {megabytes:.0f} MB, "
        f"{gain:.2f}x less EDP, gap {result['search']['gap']:.2%}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, nargs="?", help="a Python that has accelforge")
    parser.add_argument("--examples", type=Path, help="AccelForge's folder, for its GPT-3 block")
    parser.add_argument("--einloom", type=Path, default=EINLOOM)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_block(options.einloom)
        if options.python:
            compare(options.einloom, options.python, options.examples, Path(folder))


if __name__ == "__main__":
    main()
