"""Names for broad subjects, which pages seldom use: few articles on a player say "athletes"."""

_NAMES = """
Countries, Cities, Geography, Islands, Rivers and lakes, Seas and oceans, Mountains, Africa, Asia,
Europe, Latin America, Middle East, Travel, Hotels, Flights, Hiking and camping, Weather, Climate,
History, Ancient history, Medieval history, Wars and battles, Military, Kings and queens,
Historical figures, Biographies, Archaeology, Mythology, Religion, Philosophy, Languages,
Politics, Politicians, Government, Elections, Law, Crime, Human rights, World news, Education,
Economics, Business, Companies, Startups, Marketing, Investing, Personal finance, Taxes, Insurance,
Cryptocurrency, Jobs and careers, Real estate, Shopping, Productivity,
Science, Mathematics, Statistics, Physics, Chemistry, Chemical elements, Biology, Genetics, Geology,
Astronomy, Spaceflight, Engineering, Energy, Environment, Psychology,
Animals, Mammals, Birds, Fish, Insects, Reptiles, Dinosaurs, Pets, Plants, Gardening, Agriculture,
Health, Medicine, Diseases, Mental health, Nutrition, Fitness, Parenting, Relationships,
Food, Cooking, Baking, Recipes, Drinks, Restaurants, Home improvement, Crafts, Fashion,
Programming, Web development, Databases, Software, Operating systems, Computer hardware,
Computer networks, Cloud computing, Computer security, Privacy, Artificial intelligence,
Machine learning, Electronics, Phones, Internet, Social media, Technology,
Cars, Motorcycles, Railways, Aircraft, Ships, Transport,
Sports, Athletes, Football, Basketball, Baseball, Cricket, Tennis, Cycling, Running, Motor racing,
Art, Architecture, Design, Photography, Museums, Books, Writers, Poetry, Comics, Theatre,
Films, Television, Celebrities, Music, Musicians, Musical instruments, Video games, Board games
"""

SUBJECTS = tuple(name.strip() for name in _NAMES.split(","))
