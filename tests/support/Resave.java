import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.RDFXMLDocumentFormat;
import org.semanticweb.owlapi.model.IRI;

/** Opens an ontology and saves it again, as Protégé does. */
public class Resave {
    public static void main(String[] files) throws Exception {
        var ontology = OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(new File(files[0]));
        ontology.saveOntology(new RDFXMLDocumentFormat(), IRI.create(new File(files[1])));
    }
}
