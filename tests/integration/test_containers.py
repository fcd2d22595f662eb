import redis
from testcontainers.core.config import testcontainers_config

from inkgate.operations.upkeep.setup import set_up
from inkgate.runtime.settings import Settings
from support.docker_stand_in import docker_stand_in
from support.servers import OWN_SERVERS, Container, eventually, started_servers


@OWN_SERVERS
def test_the_path_through_testcontainers_gives_working_servers_on_loopback(tmp_path, monkeypatch):
    monkeypatch.setattr(testcontainers_config, "ryuk_disabled", True)
    monkeypatch.setattr(testcontainers_config, "tc_properties", {})
    with docker_stand_in(tmp_path / "engine") as (address, engine):
        monkeypatch.setenv("DOCKER_HOST", address)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        with started_servers(tmp_path) as servers:
            assert isinstance(servers.redis, Container)
            settings = servers.everything("postgresql")
            set_up(Settings(data_dir=tmp_path / "data", **settings)).engine.dispose()
            cache = redis.Redis.from_url(settings["redis_url"])
            cache.set("before", 1)
            for step in ("freeze", "thaw", "kill", "start"):
                getattr(servers.redis, step)()
            eventually(lambda: cache.exists("before") == 0)
        assert engine.processes == {}
