from bench.soak import soak
from playtest import running_server


async def test_a_short_soak(sql_corpus, engine, tmp_path):
    with running_server("sqliterust", "--corpus", sql_corpus.path, "--runs", tmp_path) as server:
        seen = await soak(server, engine, episodes=20, grading=3, duration=20, kill_every=4)
    assert seen.reward_sums == seen.scores
    assert seen.sandboxes_left == 0
    assert seen.kills > 0
    assert seen.statuses["scored"] > 0
    assert set(seen.statuses) <= {"scored", "infra_error"}
