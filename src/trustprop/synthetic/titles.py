"""Titles for generated questions. They were written for this, and nobody ever asked them."""

import polars as pl

_QUESTIONS = """
Why does my dough tear when I knead it?
My starter smells of vinegar. Is it still good?
How hot should the oven be for a crisp crust?
Can I swap rye flour for wheat in a tin loaf?
The crumb is dense near the bottom of the loaf
How long can dough proof in the fridge?
Fresh yeast or dried for a slow rise?
My loaf spreads flat instead of rising
How do I wake a starter after a month away?
Does wholemeal flour need more water?
Why does the crust go soft overnight?
How can I tell that the gluten is developed?
Baking two loaves at once in a small oven
My rye bread is gummy in the middle

When should I prune a beech hedge?
My tomato seedlings are tall and pale
Is this compost ready to go on the soil?
Which bulbs will flower in deep shade?
How thick should mulch be to stop weeds?
Will a late frost kill the roots too?
What can I grow in wet, heavy soil?
Something is eating my seedlings at night
How deep should tulip bulbs go?
My compost heap is slimy and cold
Can I move a hedge without harming its roots?
Why do my tomatoes split before they ripen?
Is bark or straw the better mulch for fruit?
How do I clear weeds from a new plot?

My chain skips in the lowest gear
Why do my brakes squeal in the rain?
Three punctures in a week on the same tyre
How do I replace a broken spoke without a stand?
A click from the crank with every pedal stroke
How high should the saddle be on a touring frame?
Is this rim too worn to ride on?
How often should I replace the chain?
The front brake rubs after I refit the wheel
How wide a tyre will fit this frame?
A pedal is stuck fast in the crank
Should I replace my helmet after a small fall?
The saddle slips down as I ride
Which gears do I need for long climbs?

Which eyepiece is best for planets?
How do I align a mount without seeing the pole star?
Can a small telescope show a galaxy from town?
Why does the nebula look grey and not red?
Do I need a filter to watch a lunar eclipse?
How do I find a comet low in the sky?
My telescope fogs up after an hour
Stars look like commas at the edge of the eyepiece
Which planets are worth a look this winter?
How heavy a telescope can this mount carry?
Is a nebula filter any use under a bright sky?
How do I photograph an eclipse with a phone?
Why does a comet's orbit change?
What is the easiest galaxy to find?

My plane tears out the grain in oak
How tight should a dovetail joint be before the glue?
What angle should I grind a chisel to?
The veneer lifted after I took the clamps off
Which saw should I buy for cutting joints?
How dry must timber be for the lathe?
How do I stop a wide oak board from cupping?
How do I flatten the sole of an old plane?
Which glue holds outdoors?
My dovetails have gaps on one side
How many clamps does a table top need?
The saw drifts off the line along the grain
Can I put new veneer over old?
My lathe shakes with a large blank

Which opening suits someone who hates theory?
How do I hold a rook endgame a pawn down?
When is a bishop better than a knight?
Should I castle before I accept the gambit?
I keep missing tactics in the last minutes
Is it worth a pawn to gain a tempo here?
How do I mate with a queen without stalemating?
What is the plan after the opening in a closed game?
Which rook belongs on the open file?
How do I stop a passed pawn with a knight?
Is this gambit sound, or only tricky?
Which endgames should I learn first?
When should I castle on the queen's side?
How do I practise tactics away from the board?

Why does my glaze crawl in the kiln?
Cracks appear in the base after the bisque firing
How do I centre a large lump of clay on the wheel?
Can I fire porcelain and stoneware together?
When is a pot dry enough to trim?
My slip sticks to the mould
How slowly should the kiln cool?
Pinholes in a clear glaze on stoneware
How do I reclaim clay that has dried out?
My handles crack where they join the mug
Is a kick wheel harder to learn on?
Can I glaze a pot without a bisque firing?
My porcelain bowls warp in the kiln
How thick should casting slip be?

When should I put in the first reef?
The anchor drags when the tide turns
My jib flutters when I sail close to the wind
How do I free a halyard that is jammed at the mast?
There is rust where the keel meets the hull
The rudder feels heavy on one tack
How do I leave a tight harbour in a cross wind?
How much chain should I let out with the anchor?
The mast hums in a strong wind
How often does the hull need new paint?
Can I furl the jib part of the way?
We ran the keel aground on a falling tide
There is play in the rudder bearing
How do I tack in a narrow channel?
"""
_BY_TOPIC = [each.splitlines() for each in _QUESTIONS.strip().split("\n\n")]


def titles(topics: pl.Series, ids: pl.Series) -> pl.Series:
    """A title for each question, by its main topic, in the order of `topic_names`. Null for a
    topic that has only a number."""
    pool = pl.Series([each for own in _BY_TOPIC for each in own])
    size = len(pool) // len(_BY_TOPIC)
    rows = (topics.cast(pl.Int64) * size + ids % size).set(topics >= len(_BY_TOPIC), None)
    return pool.gather(rows)
