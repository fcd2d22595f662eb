"""The engine's tuned numbers, in sections that each say where they come from.

A change that moves a score needs a new ENGINE_VERSION, and new profiles. Three kinds stand
elsewhere: the thresholds in profiles/, the sizes that define a stored shape or fingerprint in
strokes/ and copies/, and the pen finder's scale and cut-offs in cleaning/, which go with its
weights.
"""

import math

# --------------------------------------------------------------------------------------------------
# The stroke matcher's score
# Source: fitted on the tuning writers.

# A logistic regression on the tuning writers, so a score of 0 is about even odds of a skilled
# forgery and each point more multiplies the odds of a genuine signature by about e.
PER_SHAPE, PER_LAYOUT, PER_PRESSURE, BIAS = -9.7, -2.0, 6.4, -2.4
# With no greys, pressure shows only in a stroke's width. This value stands in for the half that is
# lost, and lets as many forgers pass as with greys.
UNSEEN_PRESSURE = 0.4
# A writer's variation is the shape cue among their own references. The usual one stands in for
# what few references cannot show. The bounds keep copies among the references from shutting the
# writer out, and strangers among them from letting everyone in.
USUAL_VARIATION = -1.83
VARIATION_BOUNDS = (-2.5, -1.3)

# The share of the ink that lies beside full black. On the tuning writers, 99 grey scans in 100 are
# under the first, and most are over the second once made black and white.
WITH_GREYS, WITHOUT_GREYS = 0.8, 0.9

# --------------------------------------------------------------------------------------------------
# Pairing a probe's points with a reference's
# Source: chosen on the tuning writers.

# What being out of place adds to the squared distance between two shapes, which is at most 2.
ROUGH_PLACE = 0.45, 0.22  # for each standard deviation across and down
WARPED_PLACE = 3.0  # for each squared unit of spread
WORST_PLACE = 0.3  # past this a stroke is simply elsewhere
TRUST_SCALE = 0.15  # trust in a pair falls by a factor of e with each such distance

# Distances are in units of the ink's spread.
PAIR_TOLERANCES = (0.4, 0.25, 0.15)  # a pair further apart than this is probably a false one
STIFFNESS = 0.3  # holds an affine map still where pairs are few
BEND = 0.35  # how far one pair's pull reaches

FAIRNESS = 0.6  # at 0 every reference has equal weight, whatever its likeness

# --------------------------------------------------------------------------------------------------
# Turning a probe upright
# Source: no fit. benchmarks/cleaning.py measures them on turned scans.

SWAY = math.radians(25)  # 15 degrees of feed, and a writer's own sway on top
NEGLIGIBLE_TURN = math.radians(4)  # turning by less measured no better
AS_SCANNED = 0.95  # a signature that fits about as well either way is taken as it came
POOR_TURN = 0.25  # a fit that costs more is tried all the way round
FAR_OFF = 0.87  # and must be this much better there
TURN_PLACE_WEIGHT = 0.25**2
TURN_SAMPLE = 128  # of the references' points: enough for one angle

# A probe that scores this is not tried at other angles: none that is askew comes near it.
RIGHT_WAY_UP = 0.0

# --------------------------------------------------------------------------------------------------
# The check for copies
# Source: fitted on the tuning writers' signatures and altered copies, and on very steady synthetic
# hands. benchmarks/copies.py measures them.

COPY_LONGLIST, COPY_SHORTLIST = 24, 6  # fingerprints: compared in full, and laid on the probe
ASKEW = math.radians(7)  # shapes are still recognised when turned by less

# How far off a pair may be in each round of the overlay, in pixels of the tracing.
ANCHOR_TOLERANCES, ROUGH_TOLERANCES, FINE_TOLERANCES = (20, 9), (6,), (3.5, 2.5, 1.5)
ANCHOR_WEIGHT, OVERLAY_STIFFNESS, RIGID = 0.05, 0.02, 1e3
FEW_FINGERPRINTS, SAME_GREYS = 4, 0.93  # with no more, a rigid fit counts if its greys agree so

CLOSE = 1.3  # pixels: the spread of a copy's marks about the line
COVERED, LEAST_COVERED = 15, 0.6  # pixels from a mark, and the share of the probe that must be
USUAL_CLOSENESS = 0.58  # stands in for the signatures that a short history lacks
MOST_USUAL = 0.85  # or a history that holds many copies would hide the next
# A logistic regression. Closeness is roughly the share of a fingerprint's marks that lie on the
# probe's line, and greys the squared correlation of where both are light and dark.
PER_CLOSENESS, PER_LOG_DISTORTION, PER_GREYS, COPY_BIAS = 37.2, -4.3, 5.9, -5.1
WORTH_REFINING = -6.0  # log-odds from the rough fit

# --------------------------------------------------------------------------------------------------
# A signature that was spoilt
# Source: chosen on the tuning writers, to excuse about 3 strangers in 100. benchmarks/copies.py
# measures them.

EXTRA_INK, PER_MISSING = 0.22, 0.34  # in logs of distances between shapes
REPAIRED_FIT = -4.0  # a score
FAX_SQUASH = 2  # a fax has 204 by 98 dpi
LONG_LINE = 0.33  # of the ink's diagonal

# --------------------------------------------------------------------------------------------------
# Whether samples are by one hand
# Source: chosen on the tuning writers.

# The distance between two samples is their shape cue, with these weights on the other two.
SAMPLE_LAYOUT, SAMPLE_PRESSURE = 0.4, 0.6
# The widest gap between two groups of one writer's samples, eased for one who varies more. Set to
# catch 97% of the tuning writers' mixes. A lone sample strays further, by a slip of the pen.
WIDEST_GROUP_GAP, WIDEST_LONE_GAP, GAP_EASING = -0.02, 0.15, 0.6
# Two samples show nothing of how their writer varies. Under 1 honest pair in 200 is further apart.
FURTHEST_PAIR = -1.1

# --------------------------------------------------------------------------------------------------
# Print that repeats among samples
# Source: no fit. They leave room above what honest pairs reach.

# Of the ink. Real honest pairs seldom reach a third of the first.
REPEATED, PLAINLY_REPEATED = 0.15, 0.25
EXACT_REPEAT = 0.93  # a correlation of the greys within a window
REPEAT_WINDOW = 41, 41
MIN_AGREEING = 8  # keypoints
BUSY = 0.06  # of a window's pixels inked: one bare stroke can match by chance
FINE_STROKE = 5  # pixels: a narrower stroke is all edge

# --------------------------------------------------------------------------------------------------
# Stored references that are not signatures
# Source: no fit. They leave room above what real signatures reach.

MAX_SCATTER, WORD_GAP = 3, 7
# The room that a name takes, in squares of its usual mark, on one row and on several.
ROOM_IN_A_ROW, ROOM_IN_ROWS = 40, 13
ROW = 1.9  # usual marks high
MANY_MARKS, DOT = 13, 0.08  # a dot is under this share of the longest mark, and is not counted
MAX_PRINTED = 0.35  # of the usual reference's ink. Real signatures stay far below it

# --------------------------------------------------------------------------------------------------
# A slip or a whole form
# Source: no fit. tests/corpus/test_pages.py checks them on real pages.

# In pixels of the pen finder's view, where a ballpoint's page has about six to the millimetre.
ENTRY_GAP = 45
MAX_SPAN = 1000
MAX_ROOM = 400_000  # the area that the entries span, times their number
MAX_DROP = 200  # of bare paper between entries, one above the other
MAX_INK = 16_000
A_WORD = 500  # of ink, which is counted along the strokes' edges
MINOR = 0.1  # of the largest entry's ink: an entry with less is a tick or a scrap

PLAIN = 0.95  # of a slip's ink: if this much is kept and likely a pen's, it has no other reading
SHOW_THROUGH = 0.3  # of the front's contrast: paler writing on the back is the front's
ENTRIES_TRIED = 3  # of a form, before the gate is left to refuse it

# --------------------------------------------------------------------------------------------------
# Finding the signature among other writing
# Source: the tuning writers, where a comment says so. benchmarks/choice.py measures them.

# In the stroke matcher's scores. A date taken with a name costs far more than CLEAR_GAIN, and a
# forger seldom gains as much by leaving out the word that came out worst.
GOOD_FIT, CLEAR_GAIN = 3.0, 1.0
# Anything fits from LEAST_FIT, less THIN_EASING over the number of references. That lets through
# about 98 genuine signatures in 100, and about one in 1,000 of other writers'.
LEAST_FIT, THIN_EASING = -1.5, 4.5
MANY_ENTRIES = 3

PALEST_SHADE, DARKEST_SHADE = 0.55, 1.15  # of the pen's darkness, for ink that is in doubt
SAME_CLUSTER = 0.96  # two clusters that share this much of their ink, and of their box, are one
NARROWEST_GAP, WIDEST_GAP = 4, 60  # pixels of the view: no cluster is cut at a narrower one
# In the silhouettes' log-odds. A signature stands clear of other writing. On the tuning writers'
# cheques the right cluster was always among the first six.
PER_LOG_CLEARANCE, MOST_UNLIKE, SLACK = 1.2, 0.0, 1.5
SHORTLIST, SLIP_SHORTLIST = 6, 3

LONG_NAME = 4.5  # times as long as high. A rounder signature can vary twofold, and lose nothing
RING_WIDTH = 0.55  # in spreads of the ink
# From a logistic regression on the tuning writers' signatures among a cheque's clusters.
PER_PROPORTION, PER_LOG_HARMONICS = 4.0, 3.0

# --------------------------------------------------------------------------------------------------
# The quality gate
# Source: no fit. benchmarks/cleaning.py measures what they refuse.

# Each limit lies between the corpora's genuine signatures and spoilt copies of them.
SLANT_LIMIT = 23.0  # felt pens reach 21 and markers start at 28
OWN_SLANT_MARGIN = 1.15
MIN_BRIGHTNESS = 0.25
MIN_CONTRAST = 0.17  # the palest pencil has 0.31
MIN_CONTRAST_OVER_GRAIN = 1.4
MIN_LENGTH = 100  # pixels: 13 mm at 200 dpi
SMUDGE_FILL = 0.35  # of the page's diagonal: a signature or its thumbnail fills more
MAX_SOFTNESS = 0.007  # sharp scans seldom pass 0.005, and false rejections climb from here
PARTLY_HIDDEN, MAX_HIDDEN = 0.1, 0.65  # a signing line hides less than the first
DASH_CROSSINGS = 2.6  # a dash or a dot
FEW_CROSSINGS = 4.4  # an X has 4
# By how many edges the ink touches: a tight crop touches all four, and grazes strokes at each.
MAX_SEVERED = {1: 5, 2: 5.6, 3: 10, 4: 12}
MIN_SEVERED = 2.3  # a writer's last stroke often runs off the edge
USUAL_FILL = 0.8
PER_FILL = 10  # with one edge touched, each tenth less of the page filled counts as a cut stroke

BODY = 96  # of 255: the darkness at which a stroke's outline is drawn
SHARP_EDGE = 1.4  # pixels: sampling alone leaves an edge this wide
STEEPEST = 0.06  # of the outline
GRAZED = 0.3  # of the mean row's ink: with less, a crop only grazes the letters
FLAT_DASH = 0.15  # a dash's breadth over its length

# --------------------------------------------------------------------------------------------------
# The quality score
# Source: fitted on the tuning writers.

# Log-odds of a false rejection by the stroke matcher at its equal-error threshold: a logistic fit
# to the tuning writers' clean and damaged probes, with each corpus's own offset averaged out.
QUALITY_BASE = -2.2
PER_SLANT = 0.030
PER_DENSITY = 38
PER_LOG_TRAVEL = -2.0
PER_NOISE = 2.2

# --------------------------------------------------------------------------------------------------
# The papers' methods
# Source: ours, where a paper gives no value. Their own stand with their code.

SLANT_WIDTH = 512  # this, the ray and the trim give error rates like the paper's
RAY_LENGTH = 10
TRIM = 0.01

LINE_LENGTH = 7  # longer lines cost more and gained little on the tuning writers
# One person's features stray about a tenth from their mean on the tuning writers.
TYPICAL_DEVIATION = 0.1
# An average feature is a thirtieth; this only stops one that is always zero from deciding alone.
LEAST_DEVIATION = 0.0005

# The paper gives no size. At this width the opening thins strokes; at half, it erases most.
GRID_WIDTH = 1008
# The frame's reach from the centre of the ink, in deviations. A bounding box follows flourishes.
GRID_REACH = 2.1

# Between two signatures of one tuning writer, ungridded. It falls as the root of the columns.
TYPICAL_DISTANCE = 33
# Without this pull towards the typical, one erratic enrolment accepts other people's names.
RESTRAINT = 0.3

# --------------------------------------------------------------------------------------------------
# The operator's picture
# Source: no fit.

# Squared distances: most of a genuine signature is under the first, and a stranger's over the last.
FAMILIAR, FOREIGN = 0.15, 0.5
