import random
import re
from collections import Counter

import pytest

from grep import grep
from relay import REQUESTS, RESPONSES
from word_count import count_words

SITES = 6


@pytest.fixture(scope="module")
def web(cluster):
    """The text of each page of the table "web", which also has older contents, and anchors."""
    draw = random.Random(1)
    words = ["".join(draw.choices("abcdefghijklmnopqrstuvwxyzéжT", k=draw.randint(1, 10))) for _ in range(30_000)]
    tokens = [word + draw.choice([" ", " ", " ", ", ", ".\n", "\r\n", " 42 "]) for word in words]
    pages = {
        f"com.site{site}.www/page{page}.html": "".join(draw.choices(tokens, k=draw.randrange(1000)))
        for site in range(SITES)
        for page in range(150)
    }
    cluster.create("web", ["contents", "anchor"], [f"com.site{site}".encode() for site in range(1, SITES)])
    cluster.write("web", [(url.encode(), "contents", b"", b"an older version") for url in pages])
    cluster.write("web", [(url.encode(), "anchor", b"org.other", b"a link") for url in pages])
    cluster.write(
        "web", [(url.encode(), "contents", b"", text.encode() + b"\n\xff") for url, text in pages.items()], 2000
    )
    return pages


def test_word_count_is_exact_though_tablet_servers_are_killed_as_it_reads_and_writes(spark, cluster, relay, web):
    cluster.create("words", ["count"], [b"f", b"m", b"t"])
    recoveries = []

    def kill():
        recoveries.append(cluster.recoveries())
        cluster.kill_busiest_tablet_server()

    relay.at(RESPONSES, sum(map(len, web.values())) // 5, kill)
    relay.at(REQUESTS, 200_000, kill)
    count_words(spark, "web", "words", gateway=relay.address)

    direct = Counter(word for text in web.values() for word in re.findall(r"[^\W\d]+", text.lower()))
    counted = [(word.decode(), int.from_bytes(count)) for word, _, _, count in cluster.read("words")]
    assert counted == sorted(direct.items())
    assert len(cluster.read("web")) == 3 * len(web)  # This also waits for the last of the recoveries.
    assert recoveries[0] < recoveries[1] < cluster.recoveries()


def test_grep_finds_the_matching_lines_of_one_site(spark, cluster, web):
    found = grep(spark, "^ж.*42", "web", gateway=cluster.address, prefix="com.site3.").collect()
    lines = [(url, *line) for url, text in web.items() for line in enumerate(text.splitlines(), start=1)]
    direct = [line for line in lines if line[0].startswith("com.site3.") and re.search("^ж.*42", line[2])]
    assert len(direct) > 10
    assert sorted(map(tuple, found)) == sorted(direct)
