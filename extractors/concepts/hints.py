"""What a site declares in codes rather than words. It asserts nothing by itself, but settles a close contest."""

import re
from collections.abc import Sequence

from extractors.html.document import Document

# schema.org type -> prefixes of NAF codes
TYPES = {
    "AccountingService": "69.20",
    "Attorney": "69.10",
    "AutoBodyShop": "45.20",
    "AutoDealer": "45.1",
    "AutoRental": "77.11",
    "AutoRepair": "45.20",
    "Bakery": "10.71",
    "BarOrPub": "56.30",
    "BeautySalon": "96.02",
    "BedAndBreakfast": "55.20",
    "Brewery": "11.05",
    "CafeOrCoffeeShop": "56.10 56.30",
    "Campground": "55.30",
    "ChildCare": "88.91",
    "ClothingStore": "47.71",
    "DaySpa": "96.04 96.02B",
    "Dentist": "86.23",
    "Electrician": "43.21",
    "ExerciseGym": "93.13",
    "FastFoodRestaurant": "56.10C",
    "Florist": "47.76",
    "FoodEstablishment": "56",
    "GeneralContractor": "41.2 43.39 43.99C",
    "HairSalon": "96.02A",
    "HVACBusiness": "43.22B",
    "Hotel": "55.10",
    "HousePainter": "43.34",
    "InsuranceAgency": "66.22",
    "LegalService": "69.10",
    "LiquorStore": "47.25",
    "Locksmith": "43.32B",
    "LodgingBusiness": "55",
    "MovingCompany": "49.42",
    "NailSalon": "96.02B",
    "Optician": "47.78A",
    "Pharmacy": "47.73",
    "Physician": "86.2",
    "Plumber": "43.22",
    "RealEstateAgent": "68.3",
    "Restaurant": "56.10",
    "RoofingContractor": "43.91",
    "TaxiService": "49.32",
    "TravelAgency": "79.1",
    "VeterinaryCare": "75",
    "Winery": "01.21 11.02",
}
_APE = re.compile(r"\b(?:APE|NAF)\b[^\d]{0,20}(\d\d)[. ]?(\d\d) ?([A-Z])\b")


def declared_prefixes(documents: Sequence[Document]) -> tuple[str, ...]:
    """From the home page's structured data, and the first APE code of the legal notice: a later one is the host's."""
    prefixes = []
    for item in documents[0].items if documents else ():
        types = item.get("@type")
        for name in types if isinstance(types, list) else [types]:
            prefixes += TYPES.get(str(name), "").split()
    lines = (block.text for document in documents if document.role == "legal" for block in document.blocks)
    codes = (_APE.search(line) for line in lines if "APE" in line or "NAF" in line)
    if code := next(filter(None, codes), None):
        prefixes.append(f"{code[1]}.{code[2]}{code[3]}")
    return tuple(prefixes)
