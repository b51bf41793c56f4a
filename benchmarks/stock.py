"""One department out of an invented national stock: `python -m benchmarks.stock [--rows N] [--csv] [--folder DIR]`."""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from kg.core.settings import Settings
from kg.sources.registry import Selection, load_registry
from ontologies.places import places

BATCH = 500_000
ROW = pl.col("row")


def with_check_digit(number: pl.Expr, length: int) -> pl.Expr:
    digits = (number // 10**place % 10 for place in range(length))
    total = pl.sum_horizontal(digit if place % 2 else digit * 2 - digit // 5 * 9 for place, digit in enumerate(digits))
    return number * 10 + (10 - total % 10) % 10


def numbered(count: int) -> Iterator[pl.DataFrame]:
    return (pl.select(row=pl.int_range(start, min(start + BATCH, count))) for start in range(0, count, BATCH))


def establishments(count: int) -> Iterator[pl.DataFrame]:
    """Spread by population, ten for seven firms; 40% are open and 5% restricted."""
    mainland = [c for c in places().communes.values() if c.postcodes and c.department < "96" and c.code != "75056"]
    towns = pl.DataFrame(
        [
            (town.postcodes[0], town.name.upper(), town.code)
            for town in mainland
            for _ in range(1 + town.population // 400)
        ],
        schema=["codePostalEtablissement", "libelleCommuneEtablissement", "codeCommuneEtablissement"],
        orient="row",
    )
    for rows in numbered(count):
        rows = rows.with_columns(siren=with_check_digit(10_000_000 + ROW * 7 // 10, 8))
        rows = rows.with_columns(siret=with_check_digit(pl.col("siren") * 10_000 + ROW % 10 + 1, 13).cast(str))
        yield rows.select(
            pl.col("siren", "siret").cast(str),
            *towns[rows["row"].hash(1) % towns.height],
            nic=pl.col("siret").str.tail(5),
            statutDiffusionEtablissement=pl.when(ROW.hash(2) % 20 == 0).then(pl.lit("P")).otherwise(pl.lit("O")),
            dateCreationEtablissement=(ROW.hash(3) % 18_000).cast(pl.Int32).cast(pl.Date),
            trancheEffectifsEtablissement=pl.lit("01"),
            etablissementSiege=ROW * 7 // 10 != (ROW - 1) * 7 // 10,
            numeroVoieEtablissement=(ROW.hash(4) % 60 + 1).cast(str),
            typeVoieEtablissement=pl.lit("RUE"),
            libelleVoieEtablissement="DES GRANDS PINS " + (ROW.hash(5) % 60).cast(str),
            coordonneeLambertAbscisseEtablissement=(400_000 + ROW.hash(6) % 90_000).cast(str),
            coordonneeLambertOrdonneeEtablissement=(6_400_000 + ROW.hash(7) % 90_000).cast(str),
            etatAdministratifEtablissement=pl.when(ROW.hash(8) % 5 < 2).then(pl.lit("A")).otherwise(pl.lit("F")),
            enseigne1Etablissement=pl.when(ROW.hash(9) % 6 == 0).then("ENSEIGNE NUMERO " + ROW.cast(str)),
            activitePrincipaleEtablissement=pl.lit("43.91B"),
            nomenclatureActivitePrincipaleEtablissement=pl.lit("NAFRev2"),
            activitePrincipaleNAF25Etablissement=pl.lit("43.41G"),
        )


def units(count: int) -> Iterator[pl.DataFrame]:
    for rows in numbered(count * 7 // 10):
        yield rows.select(
            siren=with_check_digit(10_000_000 + ROW, 8).cast(str),
            statutDiffusionUniteLegale=pl.lit("O"),
            denominationUniteLegale="SOCIETE NUMERO " + ROW.cast(str),
            categorieJuridiqueUniteLegale=5499,
            etatAdministratifUniteLegale=pl.lit("A"),
            activitePrincipaleUniteLegale=pl.lit("43.91B"),
            nomenclatureActivitePrincipaleUniteLegale=pl.lit("NAFRev2"),
            dateCreationUniteLegale=pl.date(2001, 2, 3),
            nicSiegeUniteLegale=pl.lit("00012"),
        )


def write(path: Path, batches: Iterator[pl.DataFrame]) -> None:
    first = next(batches)
    if path.suffix == ".parquet":
        source = register_io_source(
            lambda *_: (batch for part in ([first], batches) for batch in part), schema=first.schema
        )
        source.sink_parquet(path, compression="snappy")
        return
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(f"{path.stem}.csv", "w", force_zip64=True) as file,
    ):
        file.write(first.write_csv().encode())
        for batch in batches:
            file.write(batch.write_csv(include_header=False).encode())


def measure(paths: list[Path], folder: Path) -> None:
    start = time.perf_counter()
    registry = load_registry(paths, Selection(departments=["33"]), folder, Settings(offline=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(*registry.summary.lines(), sep="\n")
    print(f"peak {peak:,.0f} MB, {time.process_time():.0f} s of CPU, {time.perf_counter() - start:.0f} s elapsed")


def generate(paths: list[Path], count: int) -> None:
    for path, table in zip(paths, (establishments, units), strict=True):
        if not path.exists():
            write(path, table(count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=40_000_000, help="establishments")
    parser.add_argument("--csv", action="store_true", help="zipped CSV instead of Parquet")
    parser.add_argument("--folder", type=Path, help="keep the files here, for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        paths = [
            folder / f"{name}-{options.rows}.{'zip' if options.csv else 'parquet'}"
            for name in ("establishments", "units")
        ]
        # Each in a fresh process, so that the peak is the reader's alone.
        for step, argument in ((generate, options.rows), (measure, Path(scratch))):
            process = multiprocessing.get_context("spawn").Process(target=step, args=(paths, argument))
            process.start()
            process.join()
            if process.exitcode:
                sys.exit(1)


if __name__ == "__main__":
    main()
