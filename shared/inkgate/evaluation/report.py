"""A run as one HTML page that needs no other file."""

from base64 import b64encode
from importlib.resources import files
from io import BytesIO

from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure

from inkgate.evaluation import tables
from inkgate.evaluation.charts import paper_charts, run_charts
from inkgate.evaluation.papers.experiments import Experiments
from inkgate.evaluation.summary import Summary, writer_rates
from inkgate.evaluation.trials import Run
from inkgate.signature.profile import Profile


def html_report(run: Run, summary: Summary, profile: Profile, papers: Experiments | None) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(percent=tables.percent, interval=tables.interval, svg=_svg)
    page = environment.from_string((files(__package__) / "report.html").read_text("utf-8"))
    return page.render(
        summary=summary,
        profile=profile,
        protocol=tables.protocol_line(summary),
        tables=tables.summary_tables(summary),
        worst=tables.worst_writers_table([writer_rates(writer) for writer in run.tested]),
        charts=list(run_charts(run, profile)),
        problems=list(run.problems()),
        paper_tables=papers.tables if papers else [],
        paper_charts=list(paper_charts(papers.clients)) if papers else [],
    )


def _svg(figure: Figure) -> str:
    drawing = BytesIO()
    figure.savefig(drawing, format="svg")
    return f"data:image/svg+xml;base64,{b64encode(drawing.getvalue()).decode()}"
