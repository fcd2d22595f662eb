"""`python -m support.sabotage FAULT serve NAME`: a worker with one thing wrong with it."""

import os
import signal
import sys

from inkgate.cli.main import main
from inkgate.conclusion import conclude
from inkgate.runtime.link import Link


def no_idempotency():
    conclude.find_decision = lambda *_: None


def no_confirms(set_attribute=setattr):
    publish = Link.publish

    def trusting(link, send, on_confirm):
        publish(link, send, lambda _: None)
        on_confirm(True)

    set_attribute(Link, "publish", trusting)


def die_before_publishing():
    Link.publish = _die


def die_before_acknowledging():
    Link.acknowledge = _die


def _die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    globals()[sys.argv.pop(1)]()
    main()
