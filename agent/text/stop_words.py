"""Function words, by language. They carry no subject, and they give a text's language away.

The lists are short on purpose: the large published ones remove "computer" and "research".
"""

_LISTS = {
    "en": """a about above after again against all almost along already also although always am
        among an and another any anyone anything are aren around as at be became because become been
        before being below between both but by can cannot com could couldn did didn do does doesn
        doing don done down during each either else etc even ever every few for from further get
        gets got had has hasn have haven having he her here hers herself him himself his how however
        http https i if in into is isn it its itself just least less let lets like ll made make many
        may me might more most much must my myself neither never no nor not now of off often on once
        one only onto or other others our ours out over own per rather re really said same say says
        shall she should since so some something still such than that the their theirs them
        themselves then there therefore these they this those though through thus to too under until
        up upon us use used using ve very via was wasn we well were weren what when where whether
        which while who whom whose why will with within without would wouldn www yet you your yours
        yourself""",
    "de": """aber alle allem allen aller alles als also am an andere anderen auch auf aus bei beim
        bereits bin bis bist da dabei damit dann das dass dem den denen denn der deren des die dies
        diese diesem diesen dieser dieses doch dort du durch ein eine einem einen einer eines einige
        er es etwa etwas für gegen gibt habe haben hat hatte hatten hier ich ihm ihn ihnen ihr ihre
        ihrem ihren ihrer im immer in ins ist ja jede jeder jedoch kann kein keine können man mehr
        mich mir mit muss müssen nach nicht nichts noch nun nur ob oder ohne schon sehr sein seine
        seinem seinen seiner seit sich sie sind so soll sondern sowie um und uns unter viel viele
        vom von vor war waren was weil wenn wer werden wie wieder wir wird wo wurde wurden während
        zu zum zur zwischen über""",
    "es": """a al algo algunas algunos ante antes aunque cada como con cual cuando de del desde
        donde durante el ella ellas ellos en entre era eran es esa ese eso esta estaba estas este
        esto estos está están fue fueron ha había han hasta hay la las le les lo los me mi mientras
        mucho muchos muy más ni no nos o otra otras otro otros para pero por porque puede pueden que
        qué se ser si sido sin sobre son su sus también tanto te tiene tienen toda todas todo todos
        tu un una uno unos usted y ya yo él""",
    "fr": """a ainsi alors après au aussi autre aux avait avant avec avoir bien ce cela ces cet
        cette chez comme dans de depuis des donc dont du elle elles en encore entre est et fait il
        ils je la le les leur leurs lui mais me mes même ne ni nos notre nous on ont ou où par pas
        peut plus pour qu quand que qui sa sans se ses si son sont sous sur tous tout toute très un
        une vos votre vous y à était été être""",
    "it": """a agli ai al alla alle anche che chi ci come con cui da dai dal dalla degli dei del
        dell della delle di dopo e ed era essere fra gli ha hanno i il in la le lo loro ma mi molto
        ne negli nei nel nell nella nelle non o ogni per perché più può quando quella quello questa
        questo se si sia sono stato su sua sui sul sulla suo tra tutti tutto un una uno è""",
    "pt": """a ao aos as até com como da das de depois do dos e ela ele eles em entre era essa esse
        esta este está eu foi foram há isso já mais mas mesmo muito na nas no nos não o os ou para
        pela pelo pode por quando que se sem ser seu seus sobre sua suas são também tem um uma você
        à é""",
    "nl": """aan al als bij dan dat de deze die dit door een en er geen had hebben heeft het hij hoe
        hun ik in is je kan kunnen maar meer met moet naar niet nog nu of om onder ook op over te
        tot uit van veel voor waar was wat we wel werd wij worden wordt zal ze zich zij zijn zo
        zou""",
    "sv": """alla att av blev de dem den denna det detta du där efter eller en ett från för hade han
        har hon hur här i inte jag kan man med men mot mycket när och också om på sig sin ska som så
        till under upp ut vad var vara vi vid än är över""",
    "da": """af alle at blev da de dem den denne der deres det dette du efter eller en er et for fra
        ham han har havde hun hvad hvis hvor i ikke jeg kan med meget men mig noget når og også om
        op på sig sin skal som så til ud var ved vi vil være""",
    "no": """alle at av ble da de dem den denne der det dette du eller en er et etter for fra hadde
        han har hun hva hvis hvor i ikke jeg kan med meg men mye noe når og også om opp på seg sin
        skal som så til ut var ved vi vil være å""",
    "fi": """ei eivät että he hän ja jo joka jos jotka kanssa kuin kun me mikä minä mitä mukaan
        mutta myös ne niin nyt ole oli olla ollut on ovat se sekä sen siitä sitä tai tämä vain
        voi""",
    "hu": """a aki akkor amely ami az azt be csak de egy el ez ezt fel ha hogy is kell ki lehet
        lesz meg mert minden mint már még nem pedig sem szerint után vagy van volt és így úgy""",
    "ro": """a acest această al ale ar au care ce cel cu că dar de despre din după este fi fost la
        lui mai nu o pe pentru prin sau se sunt să un unei unui în și şi""",
    "ru": """а без бы был была были было быть в во вот все всех вы где да даже для до его ее если
        есть еще её же за и из или им их к как когда которые который ли между мы на над не него нет
        ни но о об он она они от очень по под после при с со так также там то того только том у уже
        чем через что чтобы эта эти это этого этом этот я""",
    "ar": """أن أو أي إذا إلى إن التي الذي الذين بعد بين تلك ثم حتى ذلك على عن عند في قبل قد كان
        كانت كل كما لا لكن لم ما مع من منذ هذا هذه هو هي و""",
}

STOP_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}
