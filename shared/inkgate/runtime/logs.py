"""One JSON object a line on stderr."""

import logging
import sys

import structlog


def log_as_json(service: str, level: str) -> None:
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            # Plain tracebacks: structured ones would carry local variables, pixels among them.
            structlog.processors.format_exc_info,
            lambda _logger, _method, event: {"service": service, **event},
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_Relay()], force=True)
    logging.captureWarnings(True)
    # pika logs each lost connection several times over. The link reports it once.
    logging.getLogger("pika").propagate = False


class _Relay(logging.Handler):
    """Gives libraries' warnings the same form."""

    def emit(self, record: logging.LogRecord) -> None:
        structlog.get_logger().log(
            record.levelno, record.getMessage(), logger_name=record.name, exc_info=record.exc_info
        )
