"""The secrets for docker-compose.yml: a folder for each container, with only what it needs."""

from pathlib import Path

from inkgate.local.accounts import ADMIN_ACCOUNT, SERVICES_ACCOUNT, Passwords
from inkgate.local.certificates import Authority
from inkgate.runtime.files import private_folder, write_private


def provision(root: Path, broker_name: str) -> None:
    """Writes the secrets. Passwords and the authority are made once, certificates each time."""
    admin = private_folder(root / "admin")
    passwords, authority = Passwords.kept_in(admin), Authority(admin)
    for server, names in {"rabbitmq": [broker_name], "redis": [], "postgres": []}.items():
        # Health checks reach each server as localhost.
        authority.issue(private_folder(root / server), [server, "localhost", *names])
    private_folder(root / "services")
    database = f"postgresql://inkgate:{passwords.database}@postgres:5432/inkgate"
    files = {
        "rabbitmq/definitions.json": passwords.broker_definitions(),
        "redis/password.conf": f"requirepass {passwords.redis}\n",
        "postgres/password": passwords.database,
        "services/ca.pem": authority.certificate,
        "services/inkgate_amqp_url": f"amqps://{SERVICES_ACCOUNT}:{passwords.broker}@rabbitmq:5671",
        "services/inkgate_redis_url": f"rediss://:{passwords.redis}@redis:6379",
        "services/inkgate_database_url": f"{database}?sslmode=verify-full",
        "admin/inkgate_management_url": (
            f"https://{ADMIN_ACCOUNT}:{passwords.broker_admin}@rabbitmq:15671"
        ),
    }
    for name, text in files.items():
        write_private(root / name, text)
