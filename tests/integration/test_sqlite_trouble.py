"""A worker holds its message through an Outage, so each of these must be one."""

import pytest
from sqlalchemy import event

from inkgate.errors import Outage
from inkgate.runtime.settings import Settings
from inkgate.store.schema import prepare_store
from support import slips
from support.counter import Counter


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count=1", "disk is full"), ("query_only=ON", "readonly")]
)
def test_a_full_or_read_only_file_is_an_outage_and_counts_nothing(servers, tmp_path, pragma, cause):
    counter = Counter(prepare_store(Settings(data_dir=tmp_path, **servers.stores("sqlite"))))
    subject, engine = counter.enrolled(), counter.store.engine

    def restrict(connection, _):
        connection.execute(f"PRAGMA {pragma}")

    engine.dispose()
    event.listen(engine, "connect", restrict)
    with pytest.raises(Outage, match=cause):
        counter.verify(subject, slips.genuine(5), capture_id="held")
    event.remove(engine, "connect", restrict)
    engine.dispose()
    assert counter.verify(subject, slips.genuine(5), capture_id="held").outcome == "accepted"
