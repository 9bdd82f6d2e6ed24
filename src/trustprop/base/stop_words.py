"""Words that say nothing about a topic. Foreign ones with an English meaning are not listed."""

_BY_LANGUAGE = {
    "English": """
        about above actually after again against all almost already also although always am among
        an and another any anyone anything anyway are aren around as at be because been before
        being below between both but by can cannot could couldn did didn do does doesn doing don
        done down during each eg either else enough etc even ever every few for from further get
        gets getting go goes going got had hadn has hasn have haven having he hello her here hers
        herself hi him himself his how however ie if in instead into is isn it its itself just
        know least less let like ll lot many may maybe me might more most much must my myself need
        neither no nor not now of off often on once one only onto or other others otherwise our
        ours ourselves out over own per perhaps please probably quite rather re really said same
        say see seem seems shall she should shouldn since so some someone something sometimes
        still such sure than thank thanks that the their theirs them themselves then there
        therefore these they thing things think this those though through thus to too two under
        until up upon us use used using usually ve very via want was wasn way we well were weren
        what whatever when where whether which while who whom whose why will with within without
        won would wouldn yes yet you your yours yourself
    """,
    "German": """
        aber als auch auf aus bei bin das dass dem den der des die doch ein eine einem einen einer
        es für habe haben hat ich im ist kann mit nach nicht noch nur oder sich sie sind und vom
        von wenn werden wie wir wird zu zum zur
    """,
    "French": """
        au aux avec ce ces cette dans de du elle en est et il ils je la le les mais ne nous ou où
        pas peut qu que qui sa se ses sont sur un une vous à être
    """,
    "Spanish and Portuguese": """
        al ao como con da del dos el ella em esta este esto está eu isso las lo los mais más na
        não para pero por se si sus são tem um uma una yo
    """,
    "Russian": """
        без бы был была было быть вот все вы да для до его если есть же за из или как когда ли
        меня мне можно мы на не нет но он она они от по при так там то только уже что чтобы это
    """,
    "Japanese": "ある いる から こと した して しま すが する です ない ます ませ せん",
}

STOP_WORDS = sorted({word for words in _BY_LANGUAGE.values() for word in words.split()})
