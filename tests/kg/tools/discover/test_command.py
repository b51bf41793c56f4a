import json
import os
import subprocess
import sys
import threading

ENGLISH = "<html lang=en><title>{0}</title><article><p>The {0} is one of the birds of the marsh.</p>{1}</article>"


def test_the_command_makes_a_workspace_and_resumes_after_a_kill(town, cli, tmp_path):
    birds, reached = ["heron", "egret", "bittern", "rail", "snipe", "coot"], threading.Event()
    links = "".join(f'<a href="/{bird}">{bird}</a> ' for bird in birds)
    pages = {f"/{bird}": ENGLISH.format(bird, "") for bird in birds} | {"/": ENGLISH.format("wader", links)}

    def die(request):
        process.kill()
        reached.set()
        return 404

    start = town.site("birds.example", pages | {"/bittern": die})
    arguments = ["discover", start, "--strategy", "breadth", "--max-pages", "5", "--delay", "0", "--linker", "none"]
    process = subprocess.Popen(
        [sys.executable, "-m", "kg", *arguments], cwd=tmp_path, env=os.environ | town.environment
    )
    process.wait()
    assert reached.wait(5)

    town.site("birds.example", pages)
    done = cli(*arguments, "--format", "jsonl", cwd=tmp_path, **town.environment)
    assert {json.loads(line)["title"] for line in done.stdout.splitlines()} == set(birds[:5])
    assert [town.paths("birds.example").count(path) for path in ("/", "/heron", "/egret")] == [1, 1, 1]
    assert cli("discover", "--list", cwd=tmp_path).stdout.startswith("birds-example-")
