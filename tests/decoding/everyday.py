"""Everyday sentences and their German, both written by a model for these tests."""

DOUBTFUL = "The querulous alderman pilloried his feckless underlings."  # words that no small model knows

_TEXT = """
My brother has lost his keys again. | Mein Bruder hat wieder seine Schlüssel verloren.
We are going to the cinema tonight. | Wir gehen heute Abend ins Kino.
Can you lend me your umbrella until tomorrow? | Kannst du mir bis morgen deinen Regenschirm leihen?
The children are playing in the garden with their dog. | Die Kinder spielen mit ihrem Hund im Garten.
I don't know why she left so early. | Ich weiß nicht, warum sie so früh gegangen ist.
He bought a new car last week. | Er hat letzte Woche ein neues Auto gekauft.
The soup is too hot for the baby. | Die Suppe ist zu heiß für das Baby.
How long have you been waiting for the bus? | Wie lange wartest du schon auf den Bus?
My grandmother lives in a small village by the sea. | Meine Großmutter lebt in einem kleinen Dorf am Meer.
Please close the door when you leave. | Bitte schließ die Tür, wenn du gehst.
I have never seen such a big cat. | Ich habe noch nie eine so große Katze gesehen.
She told me that she was tired. | Sie sagte mir, dass sie müde sei.
If it rains tomorrow, we will stay at home. | Wenn es morgen regnet, bleiben wir zu Hause.
Our teacher speaks three languages. | Unser Lehrer spricht drei Sprachen.
Who gave you this beautiful watch? | Wer hat dir diese schöne Uhr gegeben?
The train was late because of the snow. | Der Zug hatte wegen des Schnees Verspätung.
I would like to drink a cup of tea. | Ich möchte eine Tasse Tee trinken.
They have been married for ten years. | Sie sind seit zehn Jahren verheiratet.
You should go to the doctor today. | Du solltest heute zum Arzt gehen.
This book is much more interesting than the film. | Dieses Buch ist viel interessanter als der Film.
Nobody wanted to answer my question. | Niemand wollte meine Frage beantworten.
We forgot to buy milk and bread. | Wir haben vergessen, Milch und Brot zu kaufen.
His father works in a hospital in the city. | Sein Vater arbeitet in einem Krankenhaus in der Stadt.
I hope that you will visit us in the summer. | Ich hoffe, dass du uns im Sommer besuchst.
What did you eat for breakfast this morning? | Was hast du heute Morgen zum Frühstück gegessen?
The shop is closed on Sundays. | Das Geschäft ist sonntags geschlossen.
She cannot sleep when the window is open. | Sie kann nicht schlafen, wenn das Fenster offen ist.
It is difficult to find a good job here. | Es ist schwierig, hier eine gute Arbeit zu finden.
My friends helped me to paint the kitchen. | Meine Freunde haben mir geholfen, die Küche zu streichen.
Why didn't you call me yesterday? | Warum hast du mich gestern nicht angerufen?
"""
PAIRS = [line.split(" | ") for line in _TEXT.strip().splitlines()]
