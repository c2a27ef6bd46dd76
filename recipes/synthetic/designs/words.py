"""Plausible English, with invented brands and people."""

import re
from random import Random

# Each entry lists alternatives; <name> expands another entry and # is a digit from 1 to 9.
GRAMMAR = {
    "noun": "energy|housing|travel|health|coffee|music|design|water|science|education|food|trade|"
    "transport|film|fitness|finance|art|climate|data|farming|fashion|security|work|sport|history",
    "things": "cities|families|teams|prices|schools|ideas|gardens|markets|stories|homes|workers|"
    "students|rivers|books|projects|voters|recipes|journeys|wages|customers|tools|nights|shops",
    "adj": "new|better|simple|modern|local|bright|wild|quiet|global|fresh|hidden|smart|small|bold|"
    "open|golden|everyday|natural|digital|great|secret|urban|lost|essential|independent",
    "verb": "build|discover|change|grow|find|share|plan|explore|protect|create|rethink|meet|save",
    "does": "shapes|lifts|threatens|transforms|helps|divides|surprises|reaches|drives|connects",
    "place": "Northland|Eastport|Valdor|Lakeside|Marren|Westvale|Ostia Bay|Kelmar|Redhill|Torvia|"
    "Belmora|Highfield|Ardane|Sunvale|Corland|Ilsen|Newmere|Pelago",
    "month": "Jan|Feb|March|April|May|June|July|Aug|Sept|Oct|Nov|Dec",
    "date": "<month> 1#, 202#|2# <month>|Saturday # <month>|1#.0#.202#|<month> #-2#",
    "time": "#:#5|1#:30|# min ago|#h|Yesterday|<month> #",
    "stem": "Lum|Vor|Kest|Nim|Alt|Quor|Bram|Sol|Tarn|Zel|Orv|Fen|Hal|Mer",
    "ending": "ivo|ara|ly|wick|eon|ora|ix|field|ento|well",
    "brand": "<stem><ending>|<stem><ending>|<stem><ending> <noun>|The <stem><ending>",
    "given": "Ana|Tom|Mei|Omar|Ines|Jonas|Priya|Leo|Sara|Kofi|Nina|Hugo",
    "person": "<given> <stem>son|<given> <stem>ley|<given> <stem>ani",
    "price": "$#9|$#.99|£##.50|€#9|$##9|$#,#99|$##.00",
    "number": "##%|#.#M|#,###|$##k|+#.#%|###|#.#x|##",
    "label": "<noun>|<things>|<noun>|<adj> <things>",
    "menu": "Home|About|Products|Pricing|Blog|Contact|News|Support|Shop|Events|Careers|Docs|"
    "Account|Features|Reviews|Sale|Videos|Community|Services|Library|Privacy|Opinion|Settings",
    "action": "Get started|Sign up|Buy now|Learn more|Try it free|Add to cart|Subscribe|Book now|"
    "Download|Continue|Log in|Shop the sale|Join us|Read more|Get tickets|Donate",
    "field": "Email|Password|Full name|Phone number|Address|Company|Postcode|Card number|City",
    "badge": "New|Sale|-#0%|Free|Live|Top pick|#0% off|Only <price>",
    "product": "<adj> <item>|<stem><ending> <item>|<adj> <item>, set of #|<item> for <noun>",
    "item": "lamp|jacket|chair|backpack|camera|kettle|watch|print|speaker|trainers|guide|tent",
    "short": "<adj> <things>|<verb> more|<noun> festival|The <adj> <item>|<noun> week|<place>|"
    "<verb> <noun>|Big <noun> sale|<noun> & <noun>|<adj>|<noun> 202#|Up to #0% off",
    "slogan": "<verb> <adj> <things>|The <adj> way to <verb> <things>|<noun> for <adj> <things>|"
    "<verb> your <adj> <noun> today|Where <things> meet <noun>|The future of <noun>|<short>|"
    "Everything you need to <verb> <things>|<adj> <noun>, made for you",
    "headline": "How <adj> <noun> <does> <things> in <place>|1# ways to <verb> <adj> <things>|"
    "<place> votes to <verb> <things> as <noun> costs rise|Why <noun> still <does> our <things>|"
    "<noun> <does> <things>, report finds|What <things> should know about <noun>|<slogan>",
    "finding": "<noun> spending by region|<things> in <place>, 200#-202#|The rise of <noun>|"
    "<noun> has grown faster than <noun> since 201#|Most <things> now prefer <adj> <noun>|"
    "Share of <things> with access to <noun>|Where <things> spend the most|<headline>",
    "unit": "% of <things>|Index, 201# = 100|<noun>, $ billion|Number of <things>|Rate per 1,000",
    "source": "Source: <place> Office of Statistics|Source: <brand> survey of #,#00 <things>, 202#|"
    "Note: figures are rounded. Data: <brand> Institute, <date>",
    "sentence": "<headline>.|We help <things> <verb> <adj> <noun> in less time.|"
    "More than ## of the <things> in <place> say that <noun> <does> their <things>.|"
    "It is the <adj> approach to <noun>, and one that <does> <things> every day.|"
    "Since 201#, <adj> <things> have tried to <verb> <noun> with mixed results.|"
    "You can <verb> <things> and <verb> <noun> from one place.|But <noun> is only the start.",
}
CHOICES = {name: text.split("|") for name, text in GRAMMAR.items()}


def _expand(random: Random, name: str) -> str:
    return re.sub(r"<(\w+)>", lambda m: _expand(random, m[1]), random.choice(CHOICES[name]))


def say(random: Random, name: str, times: int = 1) -> str:
    """`times` capitalised phrases from the grammar's entry `name`."""
    phrases = [_expand(random, name) for _ in range(times)]
    text = " ".join(phrase[0].upper() + phrase[1:] for phrase in phrases)
    return re.sub("#", lambda _: str(random.randint(1, 9)), text)
